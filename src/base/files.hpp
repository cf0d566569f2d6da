#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/require.hpp"

namespace cem::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// Throws InputError if the file cannot be read or is over the size limit.
std::string read_file(const std::filesystem::path& path,
                      std::size_t most_bytes = limit::file_bytes);

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// The same for a file that people edit: it loses a byte-order mark, and every line ends in '\n'.
/// Throws InputError if it is not text.
std::string read_text(const std::filesystem::path& path,
                      std::size_t most_bytes = limit::file_bytes);

/// Replaces the file through an OutputFile.
void write_file(const std::filesystem::path& path, std::string_view text);

/// Replaces a file whole or not at all: the text goes to a neighbour that `commit` renames.
/// If the process is killed, the next writer of the file removes that neighbour.
/// A pipe, a device or standard output, which must not be replaced, is written directly.
class OutputFile {
 public:
  /// Throws InputError if nothing can be written there.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// These throw Error, as on a full disk.
  void write(std::string_view text);
  void commit();

  /// The neighbour, for a program to remove if it is interrupted.
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

 private:
  void open_draft();

  std::filesystem::path target_;
  std::filesystem::path draft_;
  File file_;
};

/// A file that others may read while it grows.
class GrowingFile {
 public:
  /// Keeps a regular file's first `kept_bytes`. Throws InputError if nothing can be written there.
  GrowingFile(const std::filesystem::path& path, std::uintmax_t kept_bytes);

  /// These throw Error, as on a full disk. What is appended is visible at once, and survives a
  /// power cut after `sync`.
  void append(std::string_view text);
  void sync();

 private:
  std::filesystem::path path_;
  File file_;
};

/// Whether the path leads to a pipe, a device, a folder or a standard stream: to anything but a
/// file that may be replaced and read back, or room for one.
bool is_special_file(const std::filesystem::path& path);

}  // namespace cem::detail
