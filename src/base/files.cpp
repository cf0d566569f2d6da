#include "base/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <random>
#include <system_error>

#include "base/require.hpp"

namespace cem::detail {
namespace {

namespace fs = std::filesystem;

std::string failure(std::string_view verb, const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
  return concat("cannot ", verb, " '", path.string(), "': ", cause);
}

/// Standard output or error, if the path leads to the same file, and otherwise -1.
int standard_stream_at(const fs::path& path) {
  struct stat file {};
  struct stat stream {};
  if (stat(path.c_str(), &file) != 0) return -1;
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (fstat(descriptor, &stream) == 0 && stream.st_dev == file.st_dev &&
        stream.st_ino == file.st_ino)
      return descriptor;
  }
  return -1;
}

}  // namespace

std::string read_file(const fs::path& path) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw InputError(failure("read", path));
  std::string text;
  std::array<char, 1 << 14> chunk{};
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    text.append(chunk.data(), count);
    if (text.size() > limit::file_bytes) {
      throw InputError(concat("'", path.string(), "' is over the size limit of ",
                              describe_bytes(limit::file_bytes)));
    }
  }
  if (std::ferror(file.get()) != 0) throw InputError(failure("read", path));
  return text;
}

void write_file(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

OutputFile::OutputFile(const fs::path& path) : target_(path) {
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  if (const int stream = standard_stream_at(path); stream >= 0) {
    file_.reset(fdopen(dup(stream), "wb"));
  } else if (!path.has_filename() || (fs::exists(old) && !fs::is_regular_file(old))) {
    file_.reset(std::fopen(path.c_str(), "wbe"));
  } else if (!fs::exists(old) || access(path.c_str(), W_OK) == 0) {
    // Replace what a link points to, not the link.
    if (fs::exists(old)) target_ = fs::canonical(path);
    draft_ = target_.parent_path() / concat(".cemkit-", std::random_device{}(), ".tmp");
    file_.reset(std::fopen(draft_.c_str(), "wbxe"));
  }
  if (!file_) throw InputError(failure("write", path));
  if (fs::exists(old) && !draft_.empty()) fs::permissions(draft_, old.permissions(), ignored);
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

void OutputFile::write(std::string_view text) {
  check(std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size());
}

void OutputFile::commit() {
  check(std::fflush(file_.get()) == 0);
  if (draft_.empty()) return;
  check(fsync(fileno(file_.get())) == 0);
  check(std::rename(draft_.c_str(), target_.c_str()) == 0);
  draft_.clear();
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded) throw Error(failure("write", target_));
}

}  // namespace cem::detail
