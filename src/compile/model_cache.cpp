#include "compile/model_cache.hpp"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <sstream>

#include "base/cache_folder.hpp"
#include "base/checksum.hpp"

namespace cem::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* remedy = "; set XDG_CACHE_HOME to a folder of your own";

[[noreturn]] void cannot_write(const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw Error(concat("cannot write the model cache at '", path.string(), "': ", cause, remedy));
}

void make_private_folders(const fs::path& folder) {
  std::error_code reported_by_mkdir;
  if (fs::is_directory(folder, reported_by_mkdir)) return;
  make_private_folders(folder.parent_path());
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) cannot_write(folder);
}

/// Whether nobody else can replace what we own in a folder.
bool is_guarded(const struct stat& folder) {
  // Debian and its kin give each user a group of their own, with the user's number.
  const mode_t others = folder.st_gid == geteuid() ? S_IWOTH : S_IWOTH | S_IWGRP;
  return (folder.st_uid == geteuid() || folder.st_uid == 0) &&
         ((folder.st_mode & others) == 0 || (folder.st_mode & S_ISVTX) != 0);
}

void require_private(const fs::path& cache) {
  struct stat status {};
  if (stat(cache.c_str(), &status) != 0 || status.st_uid != geteuid() ||
      (status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    throw Error(concat("the model cache '", cache.string(),
                       "' is open to other users, but must be yours, with mode 700", remedy));
  }
  for (fs::path folder = cache; folder.has_relative_path();) {
    folder = folder.parent_path();
    if (stat(folder.c_str(), &status) != 0 || !is_guarded(status)) {
      throw Error(concat("other users can write to '", folder.string(),
                         "', so no code is loaded from the model cache in it", remedy));
    }
  }
}

}  // namespace

fs::path recipe_folder(std::string_view recipe) {
  const fs::path cache = user_cache_folder();
  if (cache.empty()) throw Error(concat("there is no home folder for the model cache", remedy));
  make_private_folders(cache / "models");
  const fs::path models = fs::canonical(cache / "models");
  require_private(models);
  fs::path folder = models / checksum(recipe);
  make_private_folders(folder);
  return folder;
}

fs::path version_folder(const fs::path& recipe, const Paths& inputs) {
  std::string contents;
  for (const fs::path& input : inputs) {
    std::error_code missing;
    contents += concat(input.string(), '\n',
                       fs::is_regular_file(input, missing) ? checksum(read_file(input)) : "", '\n');
  }
  return recipe / checksum(contents);
}

Paths recorded_inputs(const fs::path& recipe) {
  Paths inputs;
  std::istringstream list(fetch(recipe / "inputs").value_or(""));
  for (std::string input; std::getline(list, input, '\0');) inputs.emplace_back(input);
  return inputs;
}

void record_inputs(const fs::path& recipe, const Paths& inputs) {
  std::string list;
  for (const fs::path& input : inputs) list += input.string() + '\0';
  store(recipe / "inputs", list);
}

void store(const fs::path& file, std::string_view bytes) {
  make_private_folders(file.parent_path());
  write_file(file, concat(bytes, '\n', checksum(bytes)));
}

std::optional<std::string> fetch(const fs::path& file) {
  std::error_code missing;
  if (!fs::is_regular_file(file, missing)) return {};
  const std::string stored = read_file(file);
  std::string bytes = stored.substr(0, stored.rfind('\n'));
  if (stored != concat(bytes, '\n', checksum(bytes))) return {};
  return bytes;
}

Workshop::Workshop(const fs::path& recipe) {
  make_private_folders(recipe);
  lock_.reset(std::fopen((recipe / "lock").c_str(), "ae"));
  if (!lock_) cannot_write(recipe);
  int status = 0;
  while ((status = flock(fileno(lock_.get()), LOCK_EX)) != 0 && errno == EINTR) {
  }
  // This removes what a killed process left. Its compiler may live on, so the name is a new one.
  std::error_code ignored;
  if (status == 0) fs::remove_all(recipe / "scratch", ignored);
  make_private_folders(recipe / "scratch");
  std::string name = recipe / "scratch" / "XXXXXX";
  if (mkdtemp(name.data()) == nullptr) cannot_write(recipe);
  folder_ = name;
}

Workshop::~Workshop() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
  // Closing is not enough if another thread has forked meanwhile.
  flock(fileno(lock_.get()), LOCK_UN);
}

}  // namespace cem::detail
