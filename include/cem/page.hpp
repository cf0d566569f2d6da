#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "cem/any_model.hpp"
#include "cem/episodes.hpp"
#include "cem/trainer.hpp"

namespace cem {

namespace detail {
class Recording;
}

/// A picture of a run, as one HTML file that works offline: an animated replay if the model has
/// `draw`, and plots in any case.
///
/// Each job returns what it would without a page, and replaces what the page shows.
class Page {
 public:
  Page(const AnyModel& model, const std::string& title);
  Page(Page&& other) noexcept;
  Page& operator=(Page&& other) noexcept;
  ~Page();

  TrainingResult train(const TrainerOptions& options,
                       const std::function<void(const TrainingProgress&)>& report = {});
  /// Runs a trainer of the page's model until it is done, reporting every iteration. It may have
  /// started from a policy or a checkpoint; the page shows the iterations from now on.
  TrainingResult train(AnyTrainer& trainer,
                       const std::function<void(const TrainingProgress&)>& report = {});
  Score evaluate(const Policy& policy, const EpisodeOptions& episodes = {},
                 const ComputeOptions& compute = {});
  ClosedLoopScore run_closed_loop(const MpcOptions& options, const EpisodeOptions& episodes = {});
  Score run_open_loop(const std::vector<float>& controls, const EpisodeOptions& episodes = {},
                      std::uint64_t seed = 0);

  /// These throw InputError before any job has run. `save` replaces the file whole or not at all.
  [[nodiscard]] std::string html() const;
  void save(const std::filesystem::path& file) const;

 private:
  std::unique_ptr<detail::Recording> recording_;
};

}  // namespace cem
