#include <algorithm>
#include <cctype>
#include <cerrno>
#include <iostream>

#include "base/files.hpp"
#include "cli/commands.hpp"
#include "cli/shell.hpp"
#include "cli/tasks.hpp"

namespace cem::cli {
namespace {

using namespace detail;
namespace fs = std::filesystem;

constexpr const char* opening = R"(#pragma once

#include <cem/model.hpp>

/// A cart on a rail, to be pushed to a goal and stopped there. Make it your own.
struct )";

constexpr const char* body = R"( {
  // Fields can be changed with no recompile, as in `--set goal=2`.
  float mass = 1, max_force = 2, goal = 1, dt = 0.05F;
  int steps = 100;
  CEM_FIELDS(mass, max_force, goal, dt, steps)

  // T is many candidates at once. Use cem::sin and the like on it, and cem::where for `if`.
  template <class T>
  struct State {
    T x, speed;
    CEM_FIELDS(x, speed)
  };
  template <class T>
  struct Control {
    T force;
    CEM_FIELDS(force)
  };

  Control<cem::Range> bounds() const { return {{-max_force, max_force}}; }

  template <class T>
  State<T> start(cem::Random<T>& random) const {
    return {random.uniform(-2, 2), 0};
  }

  template <class T>
  State<T> step(State<T> s, Control<T> u) const {
    return {s.x + s.speed * dt, s.speed + u.force / mass * dt};
  }

  // Lower is better.
  template <class T>
  T cost(State<T> s, Control<T> u) const {
    return cem::square(s.x - goal) + 0.1 * cem::square(s.speed) + 0.01 * cem::square(u.force);
  }

  // The rest is optional.
  template <class T>
  auto success(State<T> s, Control<T> /*last*/) const {
    return cem::abs(s.x - goal) < 0.1 && cem::abs(s.speed) < 0.2;
  }

  void draw(State<float> s, cem::Canvas& canvas) const {
    canvas.view({-3, 3}, {-1, 1});
    canvas.line(-3, 0, 3, 0, cem::Tone::guide);
    canvas.box(s.x, 0, 0.4, 0.2, 0, cem::Tone::body);
    canvas.marker(s.x, 0);
    canvas.goal(goal, 0);
  }
};
)";

/// "RobotArm" for "robot-arm".
std::string struct_name(std::string_view stem) {
  std::string name;
  bool word_begins = true;
  for (const unsigned char byte : stem) {
    const bool kept = std::isalnum(byte) != 0;
    if (kept) name += static_cast<char>(word_begins ? std::toupper(byte) : byte);
    word_begins = !kept;
  }
  // Capitals alone may be a macro, and a struct cannot have the name of one of its members.
  const bool usable = std::ranges::any_of(name, ::islower) && std::isdigit(name[0]) == 0 &&
                      name != "State" && name != "Control";
  return usable ? name : "Model" + name;
}

void write_new_file(const fs::path& path, const std::string& text) {
  const File file(std::fopen(path.c_str(), "wxe"));
  if (!file && errno == EEXIST) refuse("the file", quote(path.string()), "one that does not exist");
  const bool written =
      file && std::fputs(text.c_str(), file.get()) >= 0 && std::fflush(file.get()) == 0;
  if (written) return;
  const std::string message =
      concat("cannot write '", path.string(), "': ", std::generic_category().message(errno));
  if (!file) throw InputError(message);
  fs::remove(path);
  throw Error(message);
}

}  // namespace

void new_model(const Request& request) {
  if (!fs::path(request.subject).has_filename())
    refuse("NAME", quote(request.subject), "a name for a file, such as robot");
  const fs::path path =
      names_a_header(request.subject) ? request.subject : request.subject + ".hpp";
  write_new_file(path, concat(opening, struct_name(path.stem().string()), body));

  const std::string file = shell_word(path.string());
  std::cout << concat("Wrote ", file, ". The first command compiles it, in a few seconds:\n",
                      "  cem plan ", file, "\n  cem view ", file, "\n  cem train ", file,
                      " --out policy.json\n  cem eval policy.json --model ", file,
                      "\nAfter an edit:\n  cem check ", file, '\n');
}

}  // namespace cem::cli
