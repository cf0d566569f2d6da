#pragma once

#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <thread>

namespace test {

/// The threads that start after it is made. A total would not do: Linux still lists a thread for a
/// moment after it is joined.
class NewThreads {
 public:
  NewThreads() {
    std::thread([] {}).join();  // ThreadSanitizer starts a thread of its own with the first
    for (const auto& task : tasks()) old_.insert(task.path());
  }

  /// The letter that Linux gives each one's state: R if running, S if asleep.
  [[nodiscard]] std::string states() const {
    std::string states;
    for (const auto& task : tasks()) {
      if (old_.contains(task.path())) continue;
      std::string line;
      std::getline(std::ifstream(task.path() / "stat"), line);
      states += line.at(line.rfind(')') + 2);
    }
    return states;
  }

 private:
  static std::filesystem::directory_iterator tasks() {
    return std::filesystem::directory_iterator("/proc/self/task");
  }

  std::set<std::filesystem::path> old_;
};

}  // namespace test
