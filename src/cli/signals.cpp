#include "cli/signals.hpp"

#include <atomic>
#include <chrono>
#include <csignal>

namespace cem::cli {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<int> noted_signal;
std::atomic<Clock::time_point> noted_at{Clock::time_point::max()};

void note(int signal) {
  // `timeout` and some schedulers send one request twice.
  if (Clock::now() - std::chrono::seconds(1) > noted_at.load()) die_of(signal);
  if (noted_signal.exchange(signal) == 0) noted_at = Clock::now();
}

}  // namespace

void on_stop_signals(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, handler) == SIG_IGN) static_cast<void>(std::signal(signal, SIG_IGN));
  }
}

void die_of(int signal) {
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

void defer_stop_signals() { on_stop_signals(note); }
int deferred_signal() { return noted_signal; }

}  // namespace cem::cli
