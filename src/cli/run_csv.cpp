#include "cli/run_csv.hpp"

#include <unistd.h>

#include <atomic>

#include "base/text.hpp"
#include "cli/signals.hpp"

namespace cem::cli {
namespace {

using detail::append;
using detail::concat;
using detail::join;

std::atomic<const char*> unfinished_draft;

void remove_draft_and_stop(int signal) {
  if (const char* path = unfinished_draft) unlink(path);
  die_of(signal);
}

}  // namespace

RunCsv::RunCsv(const std::string& path, const AnyModel& model)
    : file_(path),
      draft_(file_.draft()),
      controls_(model.control_names().size()),
      text_(concat("episode,step,", join(model.state_names(), ","), ",",
                   join(model.control_names(), ","), ",cost\n")) {
  unfinished_draft = draft_.c_str();
  on_stop_signals(remove_draft_and_stop);
}

RunCsv::~RunCsv() { unfinished_draft = nullptr; }

void RunCsv::add(const Episode& episode) {
  const auto add_cells = [&](std::span<const float> numbers) {
    for (const float number : numbers) {
      append(text_, number);
      text_ += ',';
    }
  };
  for (int step = 0; step <= episode.steps(); ++step) {
    const bool last = step == episode.steps();
    text_ += concat(episode.index(), ',', step, ',');
    add_cells(episode.state(step));
    if (last) {
      text_.append(controls_, ',');
    } else {
      add_cells(episode.control(step));
    }
    append(text_, last ? episode.final_cost() : episode.cost(step));
    text_ += '\n';
  }
  file_.write(text_);
  text_.clear();
}

void RunCsv::commit() { file_.commit(); }

}  // namespace cem::cli
