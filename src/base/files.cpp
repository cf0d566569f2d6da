#include "base/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "base/require.hpp"

namespace cem::detail {
namespace {

namespace fs = std::filesystem;

std::string failure(std::string_view verb, const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
  return concat("cannot ", verb, " '", path.string(), "': ", cause);
}

void check_write(bool succeeded, const fs::path& path) {
  if (!succeeded) throw Error(failure("write", path));
}

bool leads_to(const fs::path& path, int descriptor) {
  struct stat named {};
  struct stat opened {};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/// Standard output or error, if the path leads to the same file, and otherwise -1.
int standard_stream_at(const fs::path& path) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (leads_to(path, descriptor)) return descriptor;
  }
  return -1;
}

File open_special_file(const fs::path& path) {
  const int stream = standard_stream_at(path);
  return File(stream >= 0 ? fdopen(dup(stream), "wb") : std::fopen(path.c_str(), "wbe"));
}

/// A writer holds a lock on its draft, which goes with the process however that ends.
void remove_if_abandoned(const fs::path& draft) {
  const int descriptor = open(draft.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && leads_to(draft, descriptor))
    unlink(draft.c_str());
  close(descriptor);
}

}  // namespace

bool is_special_file(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  return !path.has_filename() || (fs::exists(status) && !fs::is_regular_file(status)) ||
         standard_stream_at(path) >= 0;
}

std::string read_file(const fs::path& path, std::size_t most_bytes) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw InputError(failure("read", path));
  const auto require_room = [&](std::size_t bytes) {
    if (bytes <= most_bytes) return;
    throw InputError(
        concat("'", path.string(), "' is over the size limit of ", describe_bytes(most_bytes)));
  };
  std::string text;
  std::error_code endless;
  if (const std::size_t size = fs::file_size(path, endless); !endless) {
    require_room(size);
    text.reserve(size);
  }
  std::array<char, 1 << 14> chunk{};
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    require_room(text.size() + count);
    text.append(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) throw InputError(failure("read", path));
  return text;
}

std::string read_text(const fs::path& path, std::size_t most_bytes) {
  std::string text = read_file(path, most_bytes);
  if (text.find('\0') != std::string::npos) {
    throw InputError(concat(path.string(),
                            ": it has zero bytes, as UTF-16 text, a workbook or a damaged file "
                            "does, but must be saved as UTF-8 text"));
  }
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t i = kept; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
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
  if (is_special_file(path)) {
    file_ = open_special_file(path);
  } else if (!fs::exists(old) || access(path.c_str(), W_OK) == 0) {
    // Replace what a link points to, not the link.
    if (fs::exists(old)) target_ = fs::canonical(path);
    open_draft();
  }
  if (!file_) throw InputError(failure("write", path));
  if (fs::exists(old) && !draft_.empty()) fs::permissions(draft_, old.permissions(), ignored);
}

/// Takes the first free one of the target's draft names, so that abandoned drafts are met again.
void OutputFile::open_draft() {
  const std::size_t target = fs::hash_value(target_.filename());
  for (int attempt = 0; !file_; ++attempt) {
    draft_ = target_.parent_path() / concat(".cemkit-", target, "-", attempt, ".tmp");
    remove_if_abandoned(draft_);
    file_.reset(std::fopen(draft_.c_str(), "wbxe"));
    if (!file_ && errno == EEXIST) continue;
    if (!file_) return;
    // Until it is locked, another writer may take it for abandoned. Where locks fail, none does.
    const int descriptor = fileno(file_.get());
    const bool taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (taken || !leads_to(draft_, descriptor)) file_.reset();
  }
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

void OutputFile::write(std::string_view text) {
  check_write(std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size(), target_);
}

void OutputFile::commit() {
  check_write(std::fflush(file_.get()) == 0, target_);
  if (draft_.empty()) return;
  check_write(fsync(fileno(file_.get())) == 0, target_);
  check_write(std::rename(draft_.c_str(), target_.c_str()) == 0, target_);
  draft_.clear();
}

GrowingFile::GrowingFile(const fs::path& path, std::uintmax_t kept_bytes) : path_(path) {
  const bool special = is_special_file(path);
  file_ = special ? open_special_file(path) : File(std::fopen(path.c_str(), "abe"));
  if (!file_ || (!special && ftruncate(fileno(file_.get()), static_cast<off_t>(kept_bytes)) != 0))
    throw InputError(failure("write", path));
}

void GrowingFile::append(std::string_view text) {
  check_write(std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size() &&
                  std::fflush(file_.get()) == 0,
              path_);
}

void GrowingFile::sync() {
  // A pipe or a terminal has nothing to synchronise, and says so with EINVAL.
  check_write(fsync(fileno(file_.get())) == 0 || errno == EINVAL, path_);
}

}  // namespace cem::detail
