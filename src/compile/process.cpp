#include "compile/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace cem::detail {
namespace {

std::vector<char*> as_c_list(Arguments& words) {
  std::vector<char*> list;
  for (std::string& word : words) list.push_back(word.data());
  list.push_back(nullptr);
  return list;
}

Arguments environment_in_english() {
  Arguments variables{"LC_ALL=C"};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("LC_ALL=")) variables.emplace_back(*variable);
  }
  return variables;
}

}  // namespace

// The output goes to a file in memory. A pipe would stall a process that nobody reads yet.
Process::Process(Arguments arguments) : output_(fdopen(memfd_create("output", MFD_CLOEXEC), "r")) {
  if (!output_) throw std::system_error(errno, std::generic_category());
  Arguments environment = environment_in_english();
  const std::vector<char*> words = as_c_list(arguments);
  const std::vector<char*> variables = as_c_list(environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(output_.get()), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(output_.get()), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  const int error = posix_spawnp(&id_, words[0], &actions, nullptr, words.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category());
}

Process::~Process() {
  if (id_ != 0) wait();
}

Process::Outcome Process::finish() {
  Outcome outcome{wait(), {}};
  std::rewind(output_.get());
  for (int byte = 0; (byte = std::fgetc(output_.get())) != EOF;)
    outcome.output += static_cast<char>(byte);
  return outcome;
}

// A program that ignores SIGCHLD gets no status. A failure then shows as a missing output file.
bool Process::wait() noexcept {
  const pid_t id = std::exchange(id_, 0);
  int status = 0;
  while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

}  // namespace cem::detail
