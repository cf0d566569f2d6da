#include "cli/settings.hpp"

#include <type_traits>

#include "cli/parse.hpp"

namespace cem::cli {
namespace {

using detail::concat;
using detail::join;

class OptionList {
 public:
  template <class Value>
  void add(const char* name, Value& value, std::string help) {
    std::string placeholder = std::is_integral_v<Value> ? "N" : "F";
    if constexpr (std::is_enum_v<Value>) {
      placeholder = join(names(value), "|");
      help += concat(" [", name_of(value), "]");
    } else if constexpr (std::is_same_v<Value, bool>) {
      placeholder = "true|false";
      help += value ? " [true]" : " [false]";
    } else if constexpr (std::is_arithmetic_v<Value>) {
      help += concat(" [", value, "]");
    } else if constexpr (std::is_same_v<Value, std::string>) {
      placeholder = "FILE";
    } else {
      placeholder = std::is_same_v<Value, std::vector<int>> ? "N,N" : "F,F";
      if (!value.empty()) help += concat(" [", join(value, ","), "]");
    }
    options_.push_back({name, placeholder, help,
                        [name, &value](std::string_view text) { parse(name, text, value); }});
  }

  template <class Number>
  void add(const char* name, std::optional<Number>& value, const std::string& help) {
    options_.push_back(
        {name, std::is_integral_v<Number> ? "N" : "F", help, [name, &value](std::string_view text) {
           if (detail::same_name(trim(text), "none")) return value.reset();
           parse(name, text, value.emplace());
         }});
  }

  void add_text(const char* name, std::string& value, const char* placeholder, const char* help) {
    options_.push_back(
        {name, placeholder, help, [&value](std::string_view text) { value = text; }});
  }

  void add_episodes(EpisodeSettings& run) {
    add("episodes", run.episodes,
        concat("Episodes from random starts [", run.default_episodes, "]"));
    add("cases", run.cases, "Start from the rows of a CSV file whose header names the state");
    add_outputs(run.files, "Write every step of every episode as CSV");
  }

  void add_outputs(Outputs& files, const char* help) {
    add("out", files.out, help);
    add("html", files.html, "Write a page with a replay and plots");
  }

  void add_search(SearchOptions& search) {
    add("samples", search.samples, "Candidates in each iteration");
    add("elite_fraction", search.elite_fraction,
        "Share of candidates that the Gaussian is refitted to");
    add("iterations", search.iterations, "Iteration limit");
    add("tolerance", search.tolerance, "Stop when the Gaussian moves less than this; 0: never");
    add("covariance", search.covariance, "Refit the variances or the whole matrix");
    add("smoothing", search.smoothing, "Weight of each refit against the old Gaussian");
    add("noise", search.noise, "Spread added after each refit; 0: none");
    add("noise_schedule", search.noise_schedule, "Decreasing divides the noise by the iteration");
    add("min_spread", search.min_spread, "Floor under the spread, as a share of the initial one");
  }

  void add_planning(MpcOptions& mpc) {
    add("method", mpc.method, "How candidates are drawn and weighted");
    add("horizon", mpc.horizon, "Steps in a plan");
    add("knots", mpc.knots, "Search over a spline with this many knots; 0: every step");
    add("spread", mpc.spread, "Initial spread, as a share of half a control's range");
    add("control_spread", mpc.control_spread, "The same for each control, in place of --spread");
    add("warm_start", mpc.warm_start, "Start from the shifted last plan, not from zero");
    add("discount", mpc.discount, "Weight of each step's cost against the one before");
    add("deadline_ms", mpc.deadline_ms, "Time budget for each plan; 0: none");
    add("control_period", mpc.control_period, "Seconds between plans; 0: the task's dt");
    add("delay", mpc.delay, "Seconds until a control takes effect");
    add("rate_limit", mpc.rate_limit, "Most change in a second, for all controls or for each");
    add("rollouts", mpc.rollouts, "Rollouts per candidate, for a task with chance in it");
    add("risk", mpc.risk, "How a candidate's rollouts make one cost");
    add("cvar_fraction", mpc.cvar_fraction, "Share of the worst rollouts that cvar takes");
    add("colour", mpc.colour, "icem: smoothness of the noise, from 0 (white) to 4");
    add("keep_fraction", mpc.keep_fraction, "icem: share of the elites that compete again");
    add("population_decay", mpc.population_decay, "icem: divides the samples in each iteration");
    add("temperature", mpc.temperature, "mppi: extra cost at which a weight falls to 1/e");
    add_search(mpc);
  }

  void add_compute(ComputeOptions& compute) {
    add("backend", compute.backend, "Auto uses a GPU if there is one");
    add("threads", compute.threads, "CPU threads; 0: every core");
    add("instruction_set", compute.instruction_set, "Auto uses the widest that the CPU has");
    add("seed", compute.seed, "Seed of every random number");
    add_kernel_cache(compute.kernel_cache);
  }

  void add_kernel_cache(std::string& folder) {
    add_text("kernel_cache", folder, "FOLDER",
             "Where compiled GPU rollouts are kept [~/.cache/cemkit]");
  }

  std::vector<Option> take() { return std::move(options_); }

 private:
  std::vector<Option> options_;
};

}  // namespace

std::vector<Option> TrainSettings::options() {
  OptionList list;
  list.add_outputs(files, "Save the policy as JSON");
  list.add("from", from, "Start from this policy, keeping its shape and scaling");
  list.add("checkpoint", checkpoint, "Save the run as it goes, and when it stops");
  list.add("resume", resume, "Continue this checkpoint, with its task and options, and update it");
  list.add("log", log, "Write a CSV row for each iteration");
  list.add("time_budget", trainer.time_budget, "Stop after this many seconds; 0: never");
  list.add("target_cost", trainer.target_cost, "Stop at this mean cost on validation episodes");
  list.add("target_success", trainer.target_success, "Stop at this success rate, from 0 to 1");
  list.add("hidden", trainer.hidden, "Widths of the hidden layers; none: a linear policy");
  list.add("activation", trainer.activation, "Activation of the hidden layers");
  list.add("scenarios", trainer.scenarios, "Episodes that price each candidate");
  list.add("searches", trainer.searches, "Searches started side by side; the best continues");
  list.add("exploring_iterations", trainer.exploring_iterations, "How long they run side by side");
  list.add("validation_episodes", trainer.validation_episodes,
           "Episodes that choose the policy; as many others score it");
  list.add("spread", trainer.spread, "Initial standard deviation of the weights");
  list.add_search(trainer);
  list.add_compute(trainer);
  return list.take();
}

std::vector<Option> ExportSettings::options() {
  OptionList list;
  list.add("out", out, "The header to write");
  list.add_text("prefix", prefix, "NAME",
                "Begins its identifiers, as in NAME_act [the file's name]");
  return list.take();
}

std::vector<Option> EvalSettings::options() {
  OptionList list;
  list.add_episodes(run);
  list.add_compute(compute);
  return list.take();
}

std::vector<Option> PlanSettings::options() {
  OptionList list;
  list.add_episodes(run);
  list.add("steps", steps, "Steps in an episode [the task's]");
  list.add("batch", mpc.batch, "Episodes that each call plans for");
  list.add("initial_plan", initial_plan,
           "Start each episode's first search from a CSV of controls");
  list.add("candidates", candidates, "Add the plans in a CSV of controls to every search");
  list.add_planning(mpc);
  list.add_compute(mpc);
  return list.take();
}

std::vector<Option> RolloutSettings::options() {
  OptionList list;
  list.add("controls", controls,
           "A CSV file whose header names the controls, with a row for each step");
  list.add_episodes(run);
  list.add("seed", seed, "Seed of the starts and the process noise");
  return list.take();
}

std::vector<Option> CompileSettings::options() {
  OptionList list;
  list.add("architecture", architecture, "The GPU's compute capability, such as 87 for 8.7");
  list.add_kernel_cache(kernel_cache);
  return list.take();
}

std::vector<Option> ViewSettings::options() {
  OptionList list;
  list.add("port", port, "Port on 127.0.0.1; 0: any free one");
  if (planning) list.add_planning(mpc);
  list.add_compute(mpc);
  return list.take();
}

}  // namespace cem::cli
