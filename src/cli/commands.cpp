#include "cli/commands.hpp"

#include <chrono>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <optional>

#include "base/require.hpp"
#include "cem/cem.hpp"
#include "cli/cases.hpp"
#include "cli/progress_bar.hpp"
#include "cli/report.hpp"
#include "cli/run_csv.hpp"
#include "cli/tasks.hpp"

namespace cem::cli {
namespace {

using detail::concat;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void refuse_overwriting(const std::string& out, std::initializer_list<std::string> inputs) {
  for (const std::string& input : inputs) {
    std::error_code missing;
    if (std::filesystem::equivalent(out, input, missing)) {
      detail::refuse("out", detail::quote(out), "a file that this command does not read");
    }
  }
}

/// What `eval` and `plan` share. `simulate(episodes)` returns the report.
template <class Simulate>
void run_episodes(const Request& request, const EpisodeSettings& run, const AnyModel& model,
                  const Simulate& simulate) {
  if (run.episodes && !run.cases.empty())
    throw InputError("episodes and cases are both set, but only one of them may be");
  refuse_overwriting(run.out, {request.config, run.cases});
  EpisodeOptions episodes;
  episodes.episodes = run.episodes.value_or(run.default_episodes);
  if (!run.cases.empty()) {
    episodes.starts = read_cases(run.cases, model);
    episodes.episodes = static_cast<int>(episodes.starts.size() / model.state_names().size());
  }
  std::optional<RunCsv> csv;
  if (!run.out.empty()) {
    csv.emplace(run.out, model);
    episodes.on_episode = [&](const Episode& episode) { csv->add(episode); };
  }

  const auto start = Clock::now();
  Report report = simulate(episodes);
  report["seconds"] = seconds_since(start);
  if (csv) csv->commit();
  print(report, request.json);
  if (!std::isfinite(report["cost"].get<double>()))
    throw Error("the cost of at least one episode was NaN or infinite");
}

/// Adds a progress bar to whatever else is done with each episode.
template <class Run>
auto with_progress(EpisodeOptions episodes, const Run& run) {
  ProgressBar bar("episode", episodes.episodes);
  episodes.on_episode = [&bar, also = episodes.on_episode](const Episode& episode) {
    if (also) also(episode);
    bar.show(episode.index + 1);
  };
  return run(episodes);
}

}  // namespace

void train(const Request& request) {
  AnyModel model = find_task(request.subject);
  TrainSettings settings{train_defaults(model)};
  request.apply(settings.options(), model);
  refuse_overwriting(settings.out, {request.config});
  // Finds a bad path now rather than after training. Opening a pipe twice would end it.
  std::error_code missing;
  if (!settings.out.empty() && !std::filesystem::is_fifo(settings.out, missing)) {
    const detail::OutputFile trial(settings.out);
  }

  const auto start = Clock::now();
  const TrainingResult result = [&] {
    ProgressBar bar("iteration", settings.trainer.iterations);
    return AnyTrainer(model, settings.trainer).run([&](const TrainingProgress& progress) {
      bar.show(progress.iteration, concat("cost ", rounded(progress.cost)));
    });
  }();
  Report report = report_of(model, result.score);
  report["iterations"] = result.iterations;
  report["seconds"] = seconds_since(start);
  if (settings.out.empty()) {
    std::cerr << "The policy was not saved. To keep it, add --out policy.json.\n";
  } else {
    result.policy.save(settings.out);
  }
  print(report, request.json);
}

void eval(const Request& request) {
  const Policy policy = Policy::load(request.subject);
  AnyModel model = detail::with_context(request.subject, [&] {
    AnyModel trained_on = find_task(policy.task);
    for (const auto& [name, value] : policy.fields) trained_on.set(name, value);
    return trained_on;
  });
  EvalSettings settings;
  request.apply(settings.options(), model);
  refuse_overwriting(settings.run.out, {request.subject});
  run_episodes(request, settings.run, model, [&](const EpisodeOptions& episodes) {
    const auto run = [&](const EpisodeOptions& given) {
      return evaluate(model, policy, given, settings.compute);
    };
    // Seeing each episode means tracing it, which is worth the time only if it is being written.
    return report_of(model, episodes.on_episode ? with_progress(episodes, run) : run(episodes));
  });
}

void plan(const Request& request) {
  AnyModel model = find_task(request.subject);
  PlanSettings settings{plan_defaults(model)};
  request.apply(settings.options(), model);
  if (settings.steps) model.set("steps", *settings.steps);
  std::int64_t failed_plans = 0;
  run_episodes(request, settings.run, model, [&](const EpisodeOptions& episodes) {
    const ClosedLoopScore score = with_progress(episodes, [&](const EpisodeOptions& given) {
      return run_closed_loop(model, settings.mpc, given);
    });
    Report report = report_of(model, score);
    report["plan_ms"] = {{"median", score.median_ms}, {"p99", score.p99_ms}, {"max", score.max_ms}};
    failed_plans = score.failed_plans;
    return report;
  });
  if (failed_plans > 0)
    throw Error(concat(failed_plans, " planning calls found no plan with a finite cost"));
}

void info(const Request& request) {
  const GpuStatus gpu = gpu_status();
  Report report{
      {"version", version()},
      {"backends", gpu.available ? Report::array({"cpu", "cuda"}) : Report::array({"cpu"})},
      {"gpu", gpu.available ? gpu.description : "none: " + gpu.description},
      {"instruction_set", name_of(widest_instruction_set())},
      {"cores", available_cores()}};
  for (const auto& [model, summary] : built_in_tasks()) {
    Report& task = report["tasks"][model.name()];
    task = {{"summary", summary},
            {"state", model.state_names()},
            {"control", model.control_names()},
            {"observation", model.observation_names()}};
    for (const auto& [name, value] : model.fields()) task["fields"][name] = value;
    const MpcOptions mpc = plan_defaults(model);
    task["plan_defaults"] = {
        {"horizon", mpc.horizon}, {"samples", mpc.samples}, {"iterations", mpc.iterations}};
    task["train_defaults"] = {{"hidden", detail::join(train_defaults(model).hidden, ",")}};
  }
  print(report, request.json);
}

}  // namespace cem::cli
