#pragma once

#include <functional>
#include <string>

#include "base/json.hpp"
#include "cem/episodes.hpp"
#include "cem/trainer.hpp"
#include "viewer/replay.hpp"

namespace cem::detail {

/// Runs a job and keeps what a page shows of it, as the `PageData` of page/types.d.ts.
class Recording {
 public:
  Recording(AnyModel model, std::string title)
      : model_(std::move(model)), title_(std::move(title)) {}

  TrainingResult train(AnyTrainer& trainer,
                       const std::function<void(const TrainingProgress&)>& report);
  Score evaluate(const Policy& policy, const EpisodeOptions& episodes,
                 const ComputeOptions& compute);
  Score run_open_loop(const std::vector<float>& controls, const EpisodeOptions& episodes,
                      std::uint64_t seed);
  ClosedLoopScore run_closed_loop(const MpcOptions& options, const EpisodeOptions& episodes);

  [[nodiscard]] const AnyModel& model() const { return model_; }
  /// Null until a job has run.
  [[nodiscard]] const Json& data() const { return data_; }

 private:
  template <class Run>
  auto record(ReplayWriter writer, EpisodeOptions episodes, std::size_t bytes, const Run& run);
  [[nodiscard]] Json describe_model() const;
  [[nodiscard]] Json replay_again(const Json& shown, const Policy& policy,
                                  const ComputeOptions& compute) const;

  AnyModel model_;
  std::string title_;
  Json data_;
};

/// The whole page around its data.
std::string page_html(const Json& data);

}  // namespace cem::detail
