#include "cem/page.hpp"

#include <string_view>

#include "base/files.hpp"
#include "viewer/recording.hpp"

#pragma GCC diagnostic ignored "-Woverlength-strings"

namespace cem {

std::string detail::page_html(const Json& data) {
  constexpr std::string_view placeholder = "@DATA@";
  const std::string_view page =
#include "page.inc"
      ;
  const std::size_t at = page.find(placeholder);
  std::string html(page.substr(0, at));
  // With no '<' in it, no text of a user's can end the script element that holds the data.
  for (const char letter : dump(data)) {
    if (letter == '<') {
      html += "\\u003c";
    } else {
      html += letter;
    }
  }
  return html.append(page.substr(at + placeholder.size()));
}

Page::Page(const AnyModel& model, const std::string& title)
    : recording_(std::make_unique<detail::Recording>(model, title)) {}
Page::Page(Page&& other) noexcept = default;
Page& Page::operator=(Page&& other) noexcept = default;
Page::~Page() = default;

TrainingResult Page::train(const TrainerOptions& options,
                           const std::function<void(const TrainingProgress&)>& report) {
  AnyTrainer trainer(recording_->model(), options);
  return train(trainer, report);
}

TrainingResult Page::train(AnyTrainer& trainer,
                           const std::function<void(const TrainingProgress&)>& report) {
  return recording_->train(trainer, report);
}

Score Page::evaluate(const Policy& policy, const EpisodeOptions& episodes,
                     const ComputeOptions& compute) {
  return recording_->evaluate(policy, episodes, compute);
}

ClosedLoopScore Page::run_closed_loop(const MpcOptions& options, const EpisodeOptions& episodes) {
  return recording_->run_closed_loop(options, episodes);
}

Score Page::run_open_loop(const std::vector<float>& controls, const EpisodeOptions& episodes,
                          std::uint64_t seed) {
  return recording_->run_open_loop(controls, episodes, seed);
}

std::string Page::html() const {
  if (recording_->data().is_null())
    throw InputError("the page is empty: run a job on it first, such as train or evaluate");
  return detail::page_html(recording_->data());
}

void Page::save(const std::filesystem::path& file) const { detail::write_file(file, html()); }

}  // namespace cem
