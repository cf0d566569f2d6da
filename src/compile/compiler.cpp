#include "compile/compiler.hpp"

#include <cstdlib>
#include <sstream>
#include <system_error>

#include "flags.hpp"

namespace cem::detail {
namespace {

// Strings pass between the model and the library, so both must lay them out alike.
std::string common_flags() {
  return concat("-std=c++20 -DNDEBUG -fPIC -fvisibility=hidden -pipe -w -Wfatal-errors ",
                "-fdiagnostics-color=never -D_GLIBCXX_USE_CXX11_ABI=", _GLIBCXX_USE_CXX11_ABI);
}

std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

void append_words(Arguments& arguments, const std::string& text) {
  std::istringstream words(text);
  for (std::string word; words >> word;) arguments.push_back(word);
}

}  // namespace

Compiler::Compiler() {
  // CXX may be a path with spaces in it, or a command such as "ccache g++".
  const std::string chosen = variable("CXX");
  std::error_code missing;
  if (std::filesystem::is_regular_file(chosen, missing)) {
    command_ = {chosen};
  } else {
    append_words(command_, chosen);
  }
  if (command_.empty()) command_ = {"c++"};

  const auto unusable = [&](std::string_view cause) {
    return Error(concat("cannot run the C++ compiler '", join(command_, " "), "': ", cause,
                        "; a model needs GCC 11, Clang 14 or newer: install one, or set CXX"));
  };
  Arguments question = command_;
  question.emplace_back("--version");
  try {
    const auto [succeeded, output] = Process(question).finish();
    if (!succeeded) throw unusable("it fails on --version");
    version_ = output;
  } catch (const std::system_error& error) {
    throw unusable(error.code().message());
  }
}

std::string Compiler::identity() const {
  return join(Arguments{join(command_), version_, common_flags(), flags::host, flags::gpu,
                        flags::simd_gcc, flags::simd_clang, join(flags::instruction_sets),
                        variable("CPATH"), variable("CPLUS_INCLUDE_PATH")},
              "\n");
}

Arguments Compiler::for_host() const { return with(flags::host); }

Arguments Compiler::for_simd(int instruction_set) const {
  const bool clang = version_.find("clang") != std::string::npos;
  return with(concat(flags::instruction_sets.at(instruction_set), ' ',
                     clang ? flags::simd_clang : flags::simd_gcc));
}

Arguments Compiler::for_gpu() const { return with(flags::gpu); }

Arguments Compiler::with(std::string_view flags) const {
  Arguments arguments = command_;
  append_words(arguments, concat(common_flags(), ' ', flags));
  return arguments;
}

}  // namespace cem::detail
