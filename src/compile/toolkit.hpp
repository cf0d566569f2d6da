#pragma once

// What the build puts into the library, so that it can compile a model with no files of its own.

#include <span>
#include <string_view>

namespace cem::detail {

struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

/// cemkit's headers and xsimd's, and a digest of them all. From cmake/EmbedHeaders.cmake.
std::span<const EmbeddedFile> embedded_headers();
std::string_view embedded_headers_digest();

struct CoreFunction {
  const char* symbol;
  void (*address)();
};

/// The library's functions that a model may call: those of its tables. From
/// cmake/ListFunctions.cmake.
std::span<const CoreFunction> core_functions();

}  // namespace cem::detail
