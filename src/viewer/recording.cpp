#include "viewer/recording.hpp"

#include <algorithm>
#include <map>

#include "cem/detail/tiles.hpp"
#include "cem/system.hpp"
#include "model/checks.hpp"
#include "planning/plant.hpp"
#include "viewer/gallery.hpp"
#include "viewer/numbers.hpp"

namespace cem::detail {
namespace {

constexpr std::size_t replay_bytes = 4'000'000;
constexpr int most_curve_points = 2000;
constexpr int most_snapshots = 50;
constexpr int widest_first_snapshot_stride = 10;
constexpr int episodes_after_training = 1000;

Json fact(const char* label, const std::string& text) { return Json::array({label, text}); }

Json summarise(const Score& score) {
  Json facts =
      Json::array({fact(score.episodes == 1 ? "cost" : "mean cost",
                        std::isfinite(score.cost) ? with_digits(score.cost, 5) : "not finite")});
  const auto add_rate = [&](const char* label, std::optional<double> rate) {
    if (!rate) return;
    const std::string outcome = *rate > 0 ? "yes" : "no";
    facts.push_back(fact(label, score.episodes == 1 ? outcome : with_digits(100 * *rate, 6) + "%"));
  };
  add_rate("success", score.success_rate);
  add_rate("violation", score.violation_rate);
  if (score.episodes > 1) facts.push_back(fact("episodes", concat(score.episodes)));
  facts.push_back(fact("back end", std::string(name_of(score.backend))));
  return facts;
}

PlanSchedule schedule_for(ModelRef model, const MpcOptions& options, const Plant& plant) {
  const auto dt = [](ModelRef of) { return of.type().dt(of.data()); };
  // A model's dt need not be positive unless something is timed by it.
  const double per_second = dt(plant.model) > 0 ? 1 / dt(plant.model) : 0;
  return {.horizon = options.horizon,
          .period = plant.steps_per_call,
          .delay = options.delay * per_second,
          .planners_step = per_second > 0 ? dt(model) * per_second : 1};
}

/// The fields and tables in which the plant is not as the planner believes.
std::vector<std::string> differences(const AnyModel& model, const AnyModel& plant) {
  std::vector<std::string> found;
  const auto fields = model.fields();
  for (const auto& field : plant.fields()) {
    if (std::ranges::count(fields, field) == 0)
      found.push_back(concat(field.first, " = ", field.second));
  }
  const auto tables = model.tables();
  for (const auto& table : plant.tables()) {
    if (std::ranges::count(tables, table) == 0) found.push_back("another " + table.first);
  }
  return found;
}

/// Keeps items from evenly spaced iterations, and at most `most` however long training runs.
template <class Item>
class Series {
 public:
  Series(int most, int first_stride) : most_(most), stride_(first_stride) {}

  [[nodiscard]] bool wants(int iteration) const { return iteration % stride_ == 0; }

  void add(int iteration, const Item& item) {
    if (std::ssize(items) > most_) {
      stride_ *= 2;
      std::erase_if(items, [&](const auto& kept) { return !wants(kept.first); });
    }
    items.emplace(iteration, item);
  }

  std::map<int, Item> items;

 private:
  int most_;
  int stride_;
};

Json write_curves(const Series<TrainingProgress>& steps, const Series<TrainingResult>& snapshots) {
  Json curves{{"iterations", Json::array()}, {"cost", Json::array()}, {"spread", Json::array()}};
  for (const auto& [iteration, progress] : steps.items) {
    curves["iterations"].push_back(iteration);
    curves["cost"].push_back(shortened(progress.cost));
    curves["spread"].push_back(shortened(progress.spread));
  }
  for (const auto& [iteration, result] : snapshots.items) {
    const auto& success = result.score.success_rate;
    curves["validations"].push_back({{"iteration", iteration},
                                     {"cost", shortened(result.score.cost)},
                                     {"success", success ? Json(*success) : Json()}});
  }
  return curves;
}

}  // namespace

Json Recording::describe_model() const {
  const ModelType& type = ModelRef(model_).type();
  Json data{
      {"title", title_},
      {"live", false},
      {"notes", Json::array()},
      {"state_names", type.state_names},
      {"control_names", type.control_names},
      {"term_names", type.term_names.empty() ? std::vector<std::string>{"cost"} : type.term_names},
      {"fields", Json::array()},
      {"plan_ms_histogram", nullptr},
      {"training", nullptr}};
  for (const auto& [name, value] : model_.fields())
    data["fields"].push_back(Json::array({name, value}));
  return data;
}

/// `run(episodes, writer)` runs the episodes and returns their score.
template <class Run>
auto Recording::record(ReplayWriter writer, EpisodeOptions episodes, std::size_t bytes,
                       const Run& run) {
  Gallery gallery;
  episodes.on_episode = [&, also = episodes.on_episode](const Episode& episode) {
    gallery.add(episode, writer);
    writer.forget_plans();
    if (also) also(episode);
  };
  auto score = run(episodes, writer);

  Gallery::Selection shown = gallery.select(bytes);
  data_ = describe_model();
  data_["summary"] = summarise(score);
  data_["groups"] = Json::array({{{"label", "Episodes"}, {"episodes", std::move(shown.episodes)}}});
  data_["cost_histogram"] = histogram(gallery.costs(), false);
  if (!shown.note.empty()) data_["notes"].push_back(shown.note);
  const auto invalid =
      std::ranges::count_if(gallery.costs(), [](float cost) { return !std::isfinite(cost); });
  if (invalid > 0) {
    data_["notes"].push_back(concat("The cost was NaN or infinite in ", invalid, " of ",
                                    score.episodes, " episodes, which no histogram counts."));
  }
  if (writer.stride() > 1)
    data_["notes"].push_back(concat("Replays and plots show one step in ", writer.stride(), "."));
  return score;
}

Score Recording::evaluate(const Policy& policy, const EpisodeOptions& episodes,
                          const ComputeOptions& compute) {
  return record({model_, episode_steps(model_)}, episodes, replay_bytes,
                [&](const EpisodeOptions& watched, ReplayWriter& /*writer*/) {
                  return cem::evaluate(model_, policy, watched, compute);
                });
}

Score Recording::run_open_loop(const std::vector<float>& controls, const EpisodeOptions& episodes,
                               std::uint64_t seed) {
  const auto steps = static_cast<int>(controls.size() / model_.control_names().size());
  return record({model_, steps}, episodes, replay_bytes,
                [&](const EpisodeOptions& watched, ReplayWriter& /*writer*/) {
                  return cem::run_open_loop(model_, controls, watched, seed);
                });
}

ClosedLoopScore Recording::run_closed_loop(const MpcOptions& options,
                                           const EpisodeOptions& episodes) {
  const Plant plant(model_, options, episodes);
  const bool shows_plans = options.batch == 1;
  const PlanSchedule schedule = shows_plans ? schedule_for(model_, options, plant) : PlanSchedule{};
  ClosedLoopScore score =
      record({plant.model, episode_steps(plant.model), schedule}, episodes, replay_bytes,
             [&](const EpisodeOptions& watched, ReplayWriter& writer) {
               PlanObserver on_plan;
               if (shows_plans) on_plan = std::bind_front(&ReplayWriter::add_plan, &writer);
               return cem::run_closed_loop(model_, options, watched, on_plan);
             });
  if (score.violation_rate)
    data_["summary"].push_back(fact("infeasible plans", concat(score.infeasible_plans)));
  data_["summary"].push_back(fact("median plan", with_digits(score.median_ms, 3) + " ms"));
  data_["summary"].push_back(fact("p99 plan", with_digits(score.p99_ms, 3) + " ms"));
  data_["plan_ms_histogram"] = histogram(score.times_ms, true);
  if (episodes.plant) {
    if (const auto found = differences(model_, *episodes.plant); !found.empty())
      data_["notes"].push_back(concat("Unknown to the planner, the plant has ", join(found), "."));
  }
  if (!shows_plans)
    data_["notes"].push_back("A batch shows no plans, and its times are for the whole batch.");
  if (score.failed_plans > 0)
    data_["notes"].push_back(concat(score.failed_plans, " steps had no plan with a finite cost."));
  return score;
}

TrainingResult Recording::train(AnyTrainer& trainer,
                                const std::function<void(const TrainingProgress&)>& report) {
  const TrainerOptions& options = trainer.options();
  Series<TrainingProgress> steps(most_curve_points, 1);
  // Snapshots are costly, but a run may stop long before its limit.
  Series<TrainingResult> snapshots(
      most_snapshots,
      std::min(divide_up(options.iterations, most_snapshots), widest_first_snapshot_stride));
  while (!trainer.done()) {
    const TrainingProgress progress = trainer.step();
    if (report) report(progress);
    if (steps.wants(progress.iteration) || trainer.done()) steps.add(progress.iteration, progress);
    if (!snapshots.wants(progress.iteration) || trainer.done()) continue;
    try {
      snapshots.add(progress.iteration, trainer.result());
    } catch (const Error&) {
      // No policy has a finite cost yet. Any other failure comes again from the next step.
    }
  }
  TrainingResult result = trainer.result();
  snapshots.add(result.iterations, result);

  EpisodeOptions episodes;
  episodes.episodes = episodes_after_training;
  record({model_, episode_steps(model_)}, episodes, replay_bytes / 3,
         [&](const EpisodeOptions& watched, ReplayWriter& /*writer*/) {
           return cem::evaluate(model_, result.policy, watched, options);
         });
  const Json shown = data_["groups"][0]["episodes"];
  const auto group = [&](const char* stage, const TrainingResult& snapshot) {
    return Json{{"label", concat(stage, ": iteration ", snapshot.iterations)},
                {"episodes", replay_again(shown, snapshot.policy, options)}};
  };
  const auto early = snapshots.items.begin();
  const auto midway = std::next(early, (std::ssize(snapshots.items) - 1) / 2);
  data_["groups"] = {group("Early", early->second), group("Midway", midway->second),
                     group("Final", result)};
  data_["summary"] = summarise(result.score);
  data_["summary"].push_back(fact("iterations", concat(result.iterations)));
  data_["notes"].insert(data_["notes"].begin(),
                        concat("The replays and the histogram are of ", episodes_after_training,
                               " further episodes, ranked under the final policy."));
  data_["training"] = write_curves(steps, snapshots);
  return result;
}

/// The same episodes under another policy. The seed gives them the same starts and noise.
Json Recording::replay_again(const Json& shown, const Policy& policy,
                             const ComputeOptions& compute) const {
  const ReplayWriter writer(model_, episode_steps(model_));
  Json replays = shown;
  EpisodeOptions episodes;
  episodes.episodes = episodes_after_training;
  episodes.on_episode = [&](const Episode& episode) {
    for (Json& replay : replays) {
      if (replay["index"] == episode.index()) replay = writer.write(episode);
    }
  };
  cem::evaluate(model_, policy, episodes, compute);
  return replays;
}

}  // namespace cem::detail
