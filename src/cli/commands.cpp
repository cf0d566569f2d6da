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

using namespace detail;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Finds a bad path now rather than after the work, and before either file is touched.
void check_outputs(const Outputs& files, std::initializer_list<std::string> inputs) {
  namespace fs = std::filesystem;
  std::error_code missing;
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path), missing);
  };
  for (const auto& [name, path] : {std::pair{"out", files.out}, {"html", files.html}}) {
    if (path.empty()) continue;
    for (const std::string& input : inputs) {
      if (fs::equivalent(path, input, missing))
        refuse(name, quote(path), "a file that this command does not read");
    }
    // Opening a pipe twice would end it.
    if (!fs::is_fifo(path, missing)) const OutputFile trial(path);
  }
  if (!files.out.empty() && !files.html.empty() && resolved(files.out) == resolved(files.html)) {
    refuse("html", quote(files.html), "a different file from out");
  }
}

std::optional<Page> page_if_wanted(const Outputs& files, const AnyModel& model,
                                   const std::string& what) {
  if (files.html.empty()) return {};
  return Page(model, concat(model.name(), " ", what));
}

/// The episodes of `eval` or `plan`, and where they go.
class EpisodeRun {
 public:
  /// Seeing each episode means tracing it, so only a slow job gets a bar without an output.
  EpisodeRun(const EpisodeSettings& settings, const AnyModel& model, const std::string& what,
             bool slow)
      : page(page_if_wanted(settings.files, model, what)), html_(settings.files.html) {
    if (settings.episodes && !settings.cases.empty())
      throw InputError("episodes and cases are both set, but only one of them may be");
    episodes.episodes = settings.episodes.value_or(settings.default_episodes);
    if (!settings.cases.empty()) {
      episodes.starts = read_cases(settings.cases, model);
      episodes.episodes = static_cast<int>(episodes.starts.size() / model.state_names().size());
    }
    if (!settings.files.out.empty()) csv_.emplace(settings.files.out, model);
    if (!slow && !csv_ && !page) return;
    bar_.emplace("episode", episodes.episodes);
    episodes.on_episode = [this](const Episode& episode) {
      if (csv_) csv_->add(episode);
      bar_->show(episode.index() + 1);
    };
  }

  void finish(Report report, bool json) {
    report["seconds"] = seconds_since(start_);
    bar_.reset();
    if (csv_) csv_->commit();
    if (page) page->save(html_);
    print(report, json);
    if (!std::isfinite(report["cost"].get<double>()))
      throw Error("the cost of at least one episode was NaN or infinite");
  }

  EpisodeOptions episodes;
  std::optional<Page> page;

 private:
  Clock::time_point start_ = Clock::now();
  std::string html_;
  std::optional<RunCsv> csv_;
  std::optional<ProgressBar> bar_;
};

}  // namespace

void train(const Request& request) {
  AnyModel model = find_task(request.subject);
  TrainSettings settings{train_defaults(model)};
  request.apply(settings.options(), model);
  check_outputs(settings.files, {request.config});

  const auto start = Clock::now();
  std::optional<Page> page = page_if_wanted(settings.files, model, "in training");
  std::optional<ProgressBar> bar(std::in_place, "iteration", settings.trainer.iterations);
  const auto show = [&](const TrainingProgress& progress) {
    bar->show(progress.iteration, "cost " + with_digits(progress.cost, 6));
  };
  const TrainingResult result =
      page ? page->train(settings.trainer, show) : AnyTrainer(model, settings.trainer).run(show);
  bar.reset();

  Report report = report_of(model, result.score);
  report["iterations"] = result.iterations;
  report["seconds"] = seconds_since(start);
  if (settings.files.out.empty()) {
    std::cerr << "The policy was not saved. To keep it, add --out policy.json.\n";
  } else {
    result.policy.save(settings.files.out);
  }
  if (page) page->save(settings.files.html);
  print(report, request.json);
}

void eval(const Request& request) {
  const Policy policy = Policy::load(request.subject);
  AnyModel model = task_of(policy, request.subject);
  EvalSettings settings;
  request.apply(settings.options(), model);
  check_outputs(settings.run.files, {request.subject, request.config, settings.run.cases});

  EpisodeRun run(settings.run, model, "under " + request.subject, false);
  const Score score = run.page ? run.page->evaluate(policy, run.episodes, settings.compute)
                               : evaluate(model, policy, run.episodes, settings.compute);
  run.finish(report_of(model, score), request.json);
}

void plan(const Request& request) {
  AnyModel model = find_task(request.subject);
  PlanSettings settings{plan_defaults(model)};
  request.apply(settings.options(), model);
  if (settings.steps) model.set("steps", *settings.steps);
  check_outputs(settings.run.files, {request.config, settings.run.cases});

  EpisodeRun run(settings.run, model, "under MPC", true);
  const ClosedLoopScore score = run.page ? run.page->run_closed_loop(settings.mpc, run.episodes)
                                         : run_closed_loop(model, settings.mpc, run.episodes);
  Report report = report_of(model, score);
  report["plan_ms"] = {{"median", score.median_ms}, {"p99", score.p99_ms}, {"max", score.max_ms}};
  run.finish(report, request.json);
  if (score.failed_plans > 0)
    throw Error(concat(score.failed_plans, " steps had no plan with a finite cost"));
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
