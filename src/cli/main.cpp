#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <functional>
#include <iostream>
#include <new>

#include "base/text.hpp"
#include "cem/error.hpp"
#include "cem/system.hpp"
#include "cli/commands.hpp"
#include "cli/launch.hpp"
#include "cli/signals.hpp"

namespace cem::cli {
namespace {

constexpr int failed_while_running = 1;
constexpr int bad_usage = 2;

constexpr const char* examples = R"(Examples:
  cem train navigate --out policy.json
  cem eval policy.json --episodes 100000
  cem plan cartpole --set pole_mass=0.2 --html run.html
  cem view policy.json
  cem export policy.json --out policy.h
  cem new robot && cem plan robot.hpp

Exit status: 0 done, 1 failed while running, 2 bad usage or input.)";

std::string refuse_empty(const std::string& path) {
  return path.empty() ? "the file name is empty" : "";
}

void add_json_flag(CLI::App& command, Request& request) {
  command.add_flag("--json", request.json, "Print the results as one JSON object");
}

void add_options(CLI::App& command, Request& request, const std::vector<Option>& options) {
  for (const Option& option : options) {
    std::string flag = "--" + option.name;
    std::ranges::replace(flag, '_', '-');
    const auto note = [&request, name = option.name](const std::string& value) {
      request.flags.emplace_back(name, value);
    };
    command.add_option_function<std::string>(flag, note, option.help)
        ->type_name(option.placeholder)
        ->take_last();
  }
}

void add_task_options(CLI::App& command, Request& request) {
  command
      .add_option("--set", request.assignments,
                  "Change a field of the task, or load it from a file; may be repeated")
      ->option_text("FIELD=VALUE")
      ->allow_extra_args(false);
  command
      .add_option("--config", request.config,
                  "Read options and [fields] from TOML; flags override it")
      ->type_name("FILE")
      ->check(refuse_empty);
  command.footer("Defaults are in brackets. A task may have its own: see `cem info`.");
}

struct NoSettings {
  static std::vector<Option> options() { return {}; }
};

/// Names the nearest command or flag to one that was not recognised.
void refuse_leftovers(const CLI::App& app) {
  const std::vector<std::string> leftovers = app.remaining();
  if (leftovers.empty()) return;
  const std::string& word = leftovers.front();
  std::vector<std::string> known;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : app.get_options()) {
      if (option->nonpositional()) known.push_back(option->get_name());
    }
    detail::find_name("option", word.substr(0, word.find('=')), known);
  } else if (app.get_parent() == nullptr) {
    for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
    detail::find_name("command", word, known);
  }
  throw InputError(detail::concat("unexpected argument ", detail::quote(word)));
}

int run(int argc, char** argv, const detail::Ranks& ranks) {
  CLI::App app("Plans and trains controllers by the cross-entropy method, on GPUs and CPUs.",
               "cem");
  app.allow_extras()->require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  app.set_version_flag("--version", std::string(version()));

  Request request;
  request.words.assign(argv, argv + argc);
  using Action = std::function<void(const Request&)>;
  Action chosen;
  const auto add_command = [&](const char* name, const char* summary, const Action& action) {
    CLI::App* command = app.add_subcommand(name, summary);
    return command->callback([&, command, action] {
      refuse_leftovers(app);
      refuse_leftovers(*command);
      request.read_config();
      // Each rank would do all the work, and write the same files.
      if (ranks.size() > 1 && command->get_name() != "train") {
        throw InputError(detail::concat("only train spreads over ranks; run ", command->get_name(),
                                        " without mpirun"));
      }
      chosen = action;
    });
  };
  const auto add_job = [&](CLI::App* command, const char* subject, const char* help,
                           auto settings) {
    const std::string& name = command->get_name();
    // `train` can take its task from a file.
    command->add_option(subject, request.subject, help)->type_name("")->required(name != "train");
    add_options(*command, request, settings.options());
    if (name == "train" || name == "eval" || name == "view" || name == "export") {
      command
          ->add_option("--model", request.model,
                       "The header of a policy's model, if it is your own")
          ->type_name("FILE")
          ->check(refuse_empty);
    }
    if (name == "export" || name == "compile") return;
    add_task_options(*command, request);
    if (name == "plan") {
      command
          ->add_option("--plant", request.plant_assignments,
                       "Change a field in the simulation only, not for the planner")
          ->option_text("FIELD=VALUE")
          ->allow_extra_args(false);
    }
    if (name != "view") add_json_flag(*command, request);
  };
  constexpr const char* task_help = "A task that `cem info` lists, or your model's header";
  add_job(add_command("train", "Train a small neural controller for a task",
                      [&](const Request& job) { train(job, ranks); }),
          "TASK", task_help, TrainSettings{});
  add_job(add_command("eval", "Score a saved policy on fresh or given cases", eval), "POLICY",
          "A file from `cem train`", EvalSettings{});
  add_job(add_command("plan", "Run a task closed-loop under model-predictive control", plan),
          "TASK", task_help, PlanSettings{});
  add_job(add_command("rollout", "Apply given controls to a task, with no planning", rollout),
          "TASK", task_help, RolloutSettings{});
  add_job(add_command("view", "Watch and steer a policy, or MPC, live in a browser", view),
          "POLICY|TASK", "A file from `cem train`, or a task to run under MPC", ViewSettings{});
  add_job(
      add_command("export", "Write a policy as a C99 header for a microcontroller", export_policy),
      "POLICY", "A file from `cem train`", ExportSettings{});
  add_job(
      add_command("compile", "Compile a task's GPU rollouts for planning, with no GPU", compile),
      "TASK", task_help, CompileSettings{});
  add_command("new", "Write a small working model, to make your own", new_model)
      ->add_option("NAME", request.subject, "Such as robot, for robot.hpp")
      ->type_name("")
      ->required();
  add_job(add_command("check", "Look for the usual mistakes in a model", check_task), "TASK",
          task_help, NoSettings{});
  CLI::App* listing =
      add_command("info", "List tasks and their fields, back ends and the version", info);
  listing->add_option("TASK", request.subject, "List only this task, or your model's header")
      ->type_name("");
  add_json_flag(*listing->footer(""), request);
  app.footer(examples);

  int status = 0;
  ranks.together([&] {
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success& answered) {
      app.exit(answered);
      return;
    } catch (const CLI::ParseError& error) {
      throw InputError(detail::concat(error.what(), "; see --help"));
    }
    if (chosen) return;
    refuse_leftovers(app);
    std::cerr << app.help();
    status = bad_usage;
  });
  ranks.require_same({{"the command", chosen ? "train" : "none"}});
  if (chosen) chosen(request);
  return status;
}

int fail(const std::exception& error, const Launch& launch) {
  std::string message =
      dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
  const bool alone = dynamic_cast<const detail::OnEveryRank*>(&error) == nullptr;
  if (alone && launch.ranks().rank() != 0) {
    message = detail::concat("rank ", launch.ranks().rank(), ": ", message);
    std::cerr.clear();
  }
  std::cerr << detail::concat("cem: ", message, '\n');
  if (!alone) launch.leave();
  return dynamic_cast<const InputError*>(&error) != nullptr ? bad_usage : failed_while_running;
}

}  // namespace
}  // namespace cem::cli

int main(int argc, char** argv) {
  using namespace cem::cli;
  // A limit on file size then fails a write, as a full disk does, and drafts are removed.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  Launch launch;
  try {
    launch.join();
    const int status = run(argc, argv, launch.ranks());
    launch.leave();
    if (const int signal = deferred_signal()) die_of(signal);
    return status;
  } catch (const std::exception& error) {
    return fail(error, launch);
  }
}
