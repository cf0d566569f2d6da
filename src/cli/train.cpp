#include <algorithm>
#include <iostream>
#include <memory>
#include <optional>

#include "base/checksum.hpp"
#include "base/require.hpp"
#include "cem/cem.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/progress_bar.hpp"
#include "cli/report.hpp"
#include "cli/shell.hpp"
#include "cli/signals.hpp"
#include "cli/tasks.hpp"
#include "cli/training_log.hpp"
#include "training/resume.hpp"
#include "training/setup.hpp"
#include "training/stored_options.hpp"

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

  [[nodiscard]] const std::optional<Checkpoint>& checkpoint() const { return checkpoint_; }

  [[nodiscard]] LoadedModel model(const Request& request) const {
    const Policy* origin = this->origin();
    const std::string& file = checkpoint_ ? resume_ : from_;
    if (!request.model.empty() && !request.subject.empty())
      throw InputError("TASK and --model are both given, but only one of them may be");
    if (request.subject.empty()) {
      if (origin != nullptr) return task_of(*origin, file, request);
      if (!request.model.empty()) return named_model(request);
      throw InputError("TASK is required, unless --from or --resume gives it");
    }
    LoadedModel model = find_task(request.subject);
    if (!began_on(model)) return model;
    if (model.files.empty()) return task_of(*origin, file, request);
    restore_fields(model, *origin, file);
    return model;
  }

  void check_tables(const AnyModel& model, const LoadedTables& tables) const {
    if (began_on(model)) require_tables(*origin(), model, tables);
  }

  [[nodiscard]] TrainerOptions options(const AnyModel& model) const {
    if (checkpoint_) return checkpoint_->options;
    return policy_ ? with_shape_of(*policy_, train_defaults(model)) : train_defaults(model);
  }

  void check_options(const TrainerOptions& options) const {
    if (!policy_) return;
    if (checkpoint_) {
      // Adding --resume to the command that began the run must work, so --from may stay.
      if (policy_->layers != checkpoint_->start.layers)
        refuse("from", quote(from_), "left out, or the policy that the resumed run began from");
      return;
    }
    const TrainerOptions kept = with_shape_of(*policy_, options);
    const auto refuse_change = [&](const char* name, const auto& value) {
      refuse(name, as_text(value), "left out: the shape of ", quote(from_), " is kept");
    };
    if (options.hidden != kept.hidden) refuse_change("hidden", options.hidden);
    if (options.activation != kept.activation) refuse_change("activation", options.activation);
  }

  [[nodiscard]] AnyTrainer trainer(const AnyModel& model, const TrainerOptions& options,
                                   const std::shared_ptr<Team>& team) const {
    if (checkpoint_) return {model, options, *checkpoint_, team};
    if (policy_) return {model, options, *policy_, team};
    return {model, options, team};
  }

 private:
  [[nodiscard]] const Policy* origin() const {
    if (checkpoint_) return &checkpoint_->start;
    return policy_ ? &*policy_ : nullptr;
  }

  [[nodiscard]] bool began_on(const AnyModel& model) const {
    if (checkpoint_ && is_moved_header(model.name(), checkpoint_->start.task)) return true;
    return origin() != nullptr && is_same_task(model.name(), origin()->task);
  }

  std::string from_;
  std::string resume_;
  std::optional<Policy> policy_;
  std::optional<Checkpoint> checkpoint_;
};

bool saves_to_resumed_file(const TrainSettings& settings) {
  std::error_code missing;
  return std::filesystem::equivalent(settings.checkpoint, settings.resume, missing);
}

/// Repeating a command after a crash must not destroy the run that its checkpoint protects.
void refuse_to_lose_a_run(const TrainSettings& settings) {
  namespace fs = std::filesystem;
  const std::string& path = settings.checkpoint;
  std::error_code missing;
  if (!fs::exists(path, missing) || fs::is_empty(path, missing) || saves_to_resumed_file(settings))
    return;
  const Checkpoint old = with_context("checkpoint must be a new file or a finished run's",
                                      [&] { return Checkpoint::load(path); });
  if (old.iteration >= old.options.iterations || old.phase == Checkpoint::Phase::converged) return;
  throw InputError(concat("checkpoint ", quote(path), " holds a run that stopped at iteration ",
                          old.iteration, "; add --resume ", shell_word(path),
                          " to continue it, or delete it"));
}

void check_files(const TrainSettings& settings, const std::vector<std::string>& inputs) {
  std::vector<NamedOutput> outputs = named(settings.files);
  outputs.push_back({"log", settings.log});
  // Only the checkpoint may replace the one that was resumed.
  check_outputs(outputs, {settings.resume});
  outputs.push_back({"checkpoint", settings.checkpoint});
  check_outputs(outputs, inputs);
  if (!settings.checkpoint.empty() && is_special_file(settings.checkpoint))
    refuse("checkpoint", quote(settings.checkpoint), "a regular file");
  refuse_to_lose_a_run(settings);
}

/// The log and the checkpoint. The log is never behind, whenever the process dies.
class Journal {
 public:
  Journal(const TrainSettings& settings, const AnyTrainer& trainer,
          const std::optional<Checkpoint>& resumed)
      : trainer_(trainer), checkpoint_(settings.checkpoint) {
    if (!settings.log.empty()) log_.emplace(settings.log, resumed);
    // A resume that only fetches the policy must not make the run look finished.
    if (!trainer.done() || !saves_to_resumed_file(settings)) save();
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

/// All that a command line comes to. Only the first rank touches the output files.
struct Job {
  Job(const Request& request, bool writes)
      : origin(request),
        model(origin.model(request)),
        settings{origin.options(model)},
        tables(request.apply(settings.options(), model)) {
    origin.check_tables(model, tables);
    if (settings.checkpoint.empty()) settings.checkpoint = settings.resume;
    if (writes)
      check_files(settings, with_files_of(model, tables, {request.config, settings.from}));
    origin.check_options(settings.trainer);
  }

  /// What the ranks must share, beyond what the trainer compares.
  [[nodiscard]] Facts facts() const {
    std::string code;
    for (const auto& file : model.files) code += checksum(read_file(file));
    return {{"the checksum of the model's header and its includes",
             code.empty() ? "none" : checksum(code)},
            {"out", quote(settings.files.out)},
            {"html", quote(settings.files.html)},
            {"log", quote(settings.log)},
            {"checkpoint", quote(settings.checkpoint)}};
  }

  Origin origin;
  LoadedModel model;
  TrainSettings settings;
  LoadedTables tables;
};

void run_and_write(const Job& job, AnyTrainer& trainer, const Stopwatch& stopwatch, bool json) {
  const TrainSettings& settings = job.settings;
  std::optional<Page> page = page_if_wanted(settings.files, job.model, "in training");
  Journal journal(settings, trainer, job.origin.checkpoint());
  TrainingResult result = run(trainer, journal, page);
  // The task's own tables need no file, and may round differently on another machine.
  std::erase_if(result.policy.tables,
                [&](const auto& table) { return !job.tables.contains(table.first); });

  Report report = report_of(job.model, result);
  report["seconds"] = stopwatch.seconds();
  if (!settings.files.out.empty()) {
    result.policy.save(settings.files.out);
  } else if (settings.checkpoint.empty()) {
    std::cerr << "The policy was not saved. To keep it, add --out policy.json.\n";
  } else {
    std::cerr << "To get the policy, resume the checkpoint with --iterations " << result.iterations
              << " --out policy.json.\n";
  }
  if (page) page->save(settings.files.html);
  print(report, json);
}

void run_in_silence(AnyTrainer& trainer) {
  while (!trainer.done()) {
    trainer.step();
    if (deferred_signal() != 0) trainer.interrupt();
  }
}

}  // namespace

void train(const Request& request, const Ranks& ranks) {
  const bool writes = ranks.rank() == 0;
  std::unique_ptr<const Job> job;
  ranks.together([&] { job = std::make_unique<Job>(request, writes); });
  if (ranks.size() > 1) ranks.require_same(job->facts());

  const Stopwatch stopwatch;
  AnyTrainer trainer = job->origin.trainer(job->model, job->settings.trainer, ranks.team());
  defer_stop_signals();
  if (writes) {
    run_and_write(*job, trainer, stopwatch, request.json);
  } else {
    run_in_silence(trainer);
  }
}

}  // namespace cem::cli
