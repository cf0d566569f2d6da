#include <algorithm>
#include <iostream>
#include <optional>

#include "base/require.hpp"
#include "cem/cem.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/progress_bar.hpp"
#include "cli/report.hpp"
#include "cli/signals.hpp"
#include "cli/tasks.hpp"
#include "cli/training_log.hpp"
#include "training/setup.hpp"

namespace cem::cli {
namespace {

using namespace detail;

/// What a run starts from, which gives the defaults that the request then overrides.
class Origin {
 public:
  explicit Origin(const Request& request)
      : from_(request.value_of("from")), resume_(request.value_of("resume")) {
    if (!from_.empty()) policy_ = Policy::load(from_);
    if (!resume_.empty()) checkpoint_ = Checkpoint::load(resume_);
  }

  [[nodiscard]] int iteration() const { return checkpoint_ ? checkpoint_->iteration : 0; }

  [[nodiscard]] LoadedModel model(const Request& request) const {
    const Policy* origin = checkpoint_ ? &checkpoint_->start : policy_ ? &*policy_ : nullptr;
    const std::string& file = checkpoint_ ? resume_ : from_;
    if (!request.model.empty() && !request.subject.empty())
      throw InputError("TASK and --model are both given, but only one of them may be");
    if (request.subject.empty()) {
      if (origin != nullptr) return task_of(*origin, file, request);
      if (!request.model.empty()) return named_model(request);
      throw InputError("TASK is required, unless --from or --resume gives it");
    }
    LoadedModel model = find_task(request.subject);
    if (origin == nullptr || origin->task != model.name()) return model;
    if (model.files.empty()) return task_of(*origin, file, request);
    restore_fields(model, *origin, file);
    return model;
  }

  [[nodiscard]] TrainerOptions options(const AnyModel& model) const {
    if (checkpoint_) return checkpoint_->options;
    return policy_ ? with_shape_of(*policy_, train_defaults(model)) : train_defaults(model);
  }

  [[nodiscard]] AnyTrainer trainer(const AnyModel& model, const TrainerOptions& options) const {
    if (checkpoint_) {
      AnyTrainer trainer(model, options, *checkpoint_);
      // Adding --resume to the command that began the run must work, so --from may stay.
      if (policy_ && policy_->layers != checkpoint_->start.layers)
        refuse("from", quote(from_), "left out, or the policy that the resumed run began from");
      return trainer;
    }
    if (!policy_) return {model, options};
    const TrainerOptions kept = with_shape_of(*policy_, options);
    const auto refuse_change = [&](const char* name, const auto& value) {
      refuse(name, value, "left out: the shape of ", quote(from_), " is kept");
    };
    if (options.hidden != kept.hidden)
      refuse_change("hidden", options.hidden.empty() ? "none" : join(options.hidden, ","));
    if (options.activation != kept.activation)
      refuse_change("activation", name_of(options.activation));
    return {model, options, *policy_};
  }

 private:
  std::string from_;
  std::string resume_;
  std::optional<Policy> policy_;
  std::optional<Checkpoint> checkpoint_;
};

void check_files(const TrainSettings& settings, const std::vector<std::string>& inputs) {
  std::vector<NamedOutput> outputs = named(settings.files);
  outputs.push_back({"log", settings.log});
  // Only the checkpoint may replace the one that was resumed.
  check_outputs(outputs, {settings.resume});
  outputs.push_back({"checkpoint", settings.checkpoint});
  check_outputs(outputs, inputs);
  if (!settings.checkpoint.empty() && is_special_file(settings.checkpoint))
    refuse("checkpoint", quote(settings.checkpoint), "a regular file");
}

/// The log and the checkpoint. The log is never behind, whenever the process dies.
class Journal {
 public:
  Journal(const TrainSettings& settings, const AnyTrainer& trainer, int iteration)
      : trainer_(trainer), checkpoint_(settings.checkpoint) {
    if (!settings.log.empty()) log_.emplace(settings.log, iteration);
    save();
  }

  void add(const TrainingProgress& progress) {
    if (log_) log_->add(progress);
    if (stopwatch_.seconds() >= next_save_) save();
  }

  void save() {
    constexpr double shortest_gap_seconds = 1;
    constexpr double most_share_of_time = 0.01;
    if (checkpoint_.empty()) return;
    const double began = stopwatch_.seconds();
    if (log_) log_->sync();
    trainer_.checkpoint().save(checkpoint_);
    const double ended = stopwatch_.seconds();
    next_save_ = ended + std::max(shortest_gap_seconds, (ended - began) / most_share_of_time);
  }

 private:
  const AnyTrainer& trainer_;
  std::string checkpoint_;
  std::optional<TrainingLog> log_;
  Stopwatch stopwatch_;
  double next_save_ = 0;
};

TrainingResult run(AnyTrainer& trainer, Journal& journal, std::optional<Page>& page) {
  ProgressBar bar("iteration", trainer.options().iterations);
  const auto after_iteration = [&](const TrainingProgress& progress) {
    bar.show(progress.iteration, "cost " + with_digits(progress.cost, 6));
    journal.add(progress);
    if (deferred_signal() != 0) trainer.interrupt();
    if (trainer.done()) journal.save();
  };
  if (page) return page->train(trainer, after_iteration);
  while (!trainer.done()) after_iteration(trainer.step());
  return trainer.result();
}

Report report_of(const AnyModel& model, const TrainingResult& result) {
  Report report = cli::report_of(model, result.score);
  report["validation"]["cost"] = result.validation.cost;
  if (const auto rate = result.validation.success_rate)
    report["validation"]["success_rate"] = *rate;
  report["iterations"] = result.iterations;
  report["stopped"] = name_of(result.stopped.value());
  return report;
}

}  // namespace

void train(const Request& request) {
  const Origin origin(request);
  LoadedModel model = origin.model(request);
  TrainSettings settings{origin.options(model)};
  const LoadedTables tables = request.apply(settings.options(), model);
  if (settings.checkpoint.empty()) settings.checkpoint = settings.resume;
  check_files(settings, with_files_of(model, tables, {request.config, settings.from}));

  const Stopwatch stopwatch;
  AnyTrainer trainer = origin.trainer(model, settings.trainer);
  std::optional<Page> page = page_if_wanted(settings.files, model, "in training");
  defer_stop_signals();
  Journal journal(settings, trainer, origin.iteration());
  TrainingResult result = run(trainer, journal, page);
  // The task's own tables need no file, and may round differently on another machine.
  std::erase_if(result.policy.tables,
                [&](const auto& table) { return !tables.contains(table.first); });

  Report report = report_of(model, result);
  report["seconds"] = stopwatch.seconds();
  if (!settings.files.out.empty()) {
    result.policy.save(settings.files.out);
  } else if (settings.checkpoint.empty()) {
    std::cerr << "The policy was not saved. To keep it, add --out policy.json.\n";
  } else {
    std::cerr << "To get the policy, resume the checkpoint with --out policy.json.\n";
  }
  if (page) page->save(settings.files.html);
  print(report, request.json);
  if (const int signal = deferred_signal()) die_of(signal);
}

}  // namespace cem::cli
