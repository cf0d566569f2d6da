#include <filesystem>

#include "cli/commands.hpp"
#include "cli/server.hpp"
#include "cli/tasks.hpp"
#include "model/checks.hpp"
#include "viewer/placement.hpp"
#include "viewer/recording.hpp"

namespace cem::cli {
namespace {

using namespace detail;

// A run must come back while the user is still looking.
constexpr int most_live_steps = 20'000;

/// One episode under a policy or, with none, under MPC. Each request holds all that it needs.
struct Arena {
  AnyModel model;
  std::optional<Policy> policy;
  MpcOptions options;
  std::string title;

  [[nodiscard]] Json run(const AnyModel& edited, const std::vector<float>& start) const {
    require_between("steps in a live run", episode_steps(edited), 1, most_live_steps);
    const EpisodeOptions episode{1, start, {}};
    Recording recording(edited, title);
    if (policy) {
      recording.evaluate(*policy, episode, options);
    } else {
      recording.run_closed_loop(options, episode);
    }
    Json data = recording.data();
    data["live"] = true;
    data["plan_ms_histogram"] = nullptr;
    return data;
  }

  [[nodiscard]] std::string respond(const std::string& body) const {
    const Json parsed = parse_json(body);
    const Node request(parsed, "");
    AnyModel edited = model;
    for (const auto& field : request["fields"].object().items())
      edited.set(field.key(), request["fields"][field.key()].number());
    std::vector<float> start = request["start"].floats();
    check_state(ModelRef(model).type(), start);
    if (request.has("place")) {
      const Node where = request["place"];
      constexpr std::array<Handle, 2> handles{&Scene::marker, &Scene::goal};
      const Position target{where["x"].number(), where["y"].number()};
      for (const double coordinate : target)
        require_between("a coordinate", coordinate, -limit::magnitude, limit::magnitude);
      place(handles.at(find_name("handle", where["handle"].text(), {"marker", "goal"})), target,
            edited, start);
    }
    const Json data = run(edited, start);
    return dump({{"fields", data["fields"]},
                 {"summary", data["summary"]},
                 {"notes", data["notes"]},
                 {"episode", data["groups"][0]["episodes"][0]}});
  }
};

bool names_a_policy(const std::string& subject) {
  if (names_a_header(subject) || built_in_task(subject)) return false;
  std::error_code missing;
  return subject.find_first_of("./") != std::string::npos ||
         std::filesystem::exists(subject, missing);
}

}  // namespace

void view(const Request& request) {
  std::optional<Policy> policy;
  if (names_a_policy(request.subject)) policy = Policy::load(request.subject);
  if (!policy && !request.model.empty())
    throw InputError("TASK and --model are both given, but only one of them may be");
  AnyModel model = policy ? task_of(*policy, request.subject, request) : find_task(request.subject);
  ViewSettings settings{plan_defaults(model), !policy};
  const LoadedTables tables = request.apply(settings.options(), model);
  if (policy) require_tables(*policy, model, tables);

  const Arena arena{model, policy, settings.mpc,
                    concat(model.name(), " under ", policy ? request.subject : "MPC")};
  serve(settings.port, page_html(arena.run(model, {})),
        [&](const std::string& body) { return arena.respond(body); });
}

}  // namespace cem::cli
