// `eval`, `plan` and `rollout`, which run whole episodes.

#include <cmath>
#include <optional>

#include "base/require.hpp"
#include "cem/cem.hpp"
#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "cli/outputs.hpp"
#include "cli/progress_bar.hpp"
#include "cli/report.hpp"
#include "cli/run_csv.hpp"
#include "cli/tasks.hpp"

namespace cem::cli {
namespace {

using namespace detail;

/// A command's episodes, and where they go.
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
    report["seconds"] = stopwatch_.seconds();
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
  Stopwatch stopwatch_;
  std::string html_;
  std::optional<RunCsv> csv_;
  std::optional<ProgressBar> bar_;
};

}  // namespace

void eval(const Request& request) {
  const Policy policy = Policy::load(request.subject);
  LoadedModel model = task_of(policy, request.subject, request);
  EvalSettings settings;
  const LoadedTables tables = request.apply(settings.options(), model);
  require_tables(policy, model, tables);
  check_outputs(
      named(settings.run.files),
      with_files_of(model, tables, {request.subject, request.config, settings.run.cases}));

  EpisodeRun run(settings.run, model, "under " + request.subject, false);
  const Score score = run.page ? run.page->evaluate(policy, run.episodes, settings.compute)
                               : evaluate(model, policy, run.episodes, settings.compute);
  run.finish(report_of(model, score), request.json);
}

void plan(const Request& request) {
  LoadedModel model = find_task(request.subject);
  PlanSettings settings{plan_defaults(model)};
  std::optional<AnyModel> plant;
  const LoadedTables tables = request.apply(settings.options(), model, &plant);
  if (settings.steps) {
    model.set("steps", *settings.steps);
    plant.value().set("steps", *settings.steps);
  }
  check_outputs(named(settings.run.files),
                with_files_of(model, tables,
                              {request.config, settings.run.cases, settings.initial_plan,
                               settings.candidates}));

  EpisodeRun run(settings.run, model, "under MPC", true);
  run.episodes.plant = plant;
  if (!settings.initial_plan.empty())
    run.episodes.initial_plan = read_controls(settings.initial_plan, model);
  if (!settings.candidates.empty())
    run.episodes.candidates = read_candidates(settings.candidates, model);
  const ClosedLoopScore score = run.page ? run.page->run_closed_loop(settings.mpc, run.episodes)
                                         : run_closed_loop(model, settings.mpc, run.episodes);
  Report report = report_of(model, score);
  report["plan_ms"] = {{"median", score.median_ms}, {"p99", score.p99_ms}, {"max", score.max_ms}};
  report["plan_iterations"] = score.mean_iterations;
  if (score.violation_rate) report["infeasible_plans"] = score.infeasible_plans;
  for (const CostTerm& term : score.plan_terms)
    report["plan_cost"][std::string(term.name)] = as_written(term.cost);
  run.finish(report, request.json);
  if (score.failed_plans > 0)
    throw Error(concat(score.failed_plans, " steps had no plan with a finite cost"));
}

void rollout(const Request& request) {
  LoadedModel model = find_task(request.subject);
  RolloutSettings settings;
  const LoadedTables tables = request.apply(settings.options(), model);
  if (settings.controls.empty())
    throw InputError("--controls is required, as in --controls plan.csv");
  check_outputs(
      named(settings.run.files),
      with_files_of(model, tables, {request.config, settings.run.cases, settings.controls}));
  const std::vector<float> controls = read_controls(settings.controls, model);

  EpisodeRun run(settings.run, model, "under " + settings.controls, false);
  const Score score = run.page ? run.page->run_open_loop(controls, run.episodes, settings.seed)
                               : run_open_loop(model, controls, run.episodes, settings.seed);
  run.finish(report_of(model, score), request.json);
}

}  // namespace cem::cli
