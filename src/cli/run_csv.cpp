#include "cli/run_csv.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "base/text.hpp"

namespace cem::cli {
namespace {

using detail::append;
using detail::concat;
using detail::join;

std::atomic<const char*> unfinished_draft;

void remove_draft_and_stop(int signal) {
  if (const char* path = unfinished_draft) unlink(path);
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

}  // namespace

RunCsv::RunCsv(const std::string& path, const AnyModel& model)
    : file_(path),
      draft_(file_.draft()),
      controls_(model.control_names().size()),
      text_(concat("episode,step,", join(model.state_names(), ","), ",",
                   join(model.control_names(), ","), ",cost\n")) {
  unfinished_draft = draft_.c_str();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that was ignored, as under nohup, stays ignored.
    if (std::signal(signal, remove_draft_and_stop) == SIG_IGN)
      static_cast<void>(std::signal(signal, SIG_IGN));
  }
}

RunCsv::~RunCsv() { unfinished_draft = nullptr; }

void RunCsv::add(const Episode& episode) {
  const auto begin_row = [&](int step, std::span<const float> numbers) {
    append(text_, episode.index);
    text_ += ',';
    append(text_, step);
    for (const float number : numbers) {
      text_ += ',';
      append(text_, number);
    }
  };
  const std::size_t width = episode.final_state.size() + controls_ + 1;
  for (int step = 0; step < episode.steps; ++step) {
    begin_row(step, episode.trace.subspan(step * width, width));
    text_ += '\n';
  }
  begin_row(episode.steps, episode.final_state);
  text_ += concat(std::string(controls_ + 1, ','), episode.final_cost, '\n');
  file_.write(text_);
  text_.clear();
}

void RunCsv::commit() { file_.commit(); }

}  // namespace cem::cli
