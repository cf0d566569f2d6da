#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace cem::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// Throws InputError if the file cannot be read or is over the size limit.
std::string read_file(const std::filesystem::path& path);

/// Replaces the file through an OutputFile.
void write_file(const std::filesystem::path& path, std::string_view text);

/// Replaces a file whole or not at all: the text goes to a neighbour that `commit` renames.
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
  void check(bool succeeded) const;

  std::filesystem::path target_;
  std::filesystem::path draft_;
  File file_;
};

}  // namespace cem::detail
