// Compiles a model at run time, whose tables must call back into this plugin's copy of cemkit.

#include <cem/any_mpc.hpp>
#include <cem/error.hpp>
#include <cem/load.hpp>
#include <fstream>
#include <iostream>

namespace {

constexpr const char* source = R"(
#include <cem/model.hpp>

inline const cem::Grid made_while_loading(3, 1, 1);

struct Walker {
  cem::Grid map = made_while_loading;
  cem::Path path;
  CEM_FIELDS(map, path)
  Walker() { path.assign(std::array<cem::Path::Point, 2>{{{0, 0}, {1, 0}}}); }

  template <class T> struct State { T x; CEM_FIELDS(x) };
  template <class T> struct Control { T to; CEM_FIELDS(to) };
  Control<cem::Range> bounds() const { return {{-1.4F, 1.4F}}; }
  template <class T> State<T> step(State<T>, Control<T> u) const { return {u.to}; }
  template <class T> T cost(State<T>, Control<T> u) const { return map.nearest(u.to, 0); }
};
)";

bool refuses_a_missing_file(cem::AnyModel& model) {
  try {
    model.load("path", "missing.csv");
  } catch (const cem::InputError& error) {
    std::cout << error.what() << '\n';
    return true;
  }
  return false;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] bool run() {
  cem::AnyModel model = cem::load_model_source(source);
  cem::MpcOptions options;
  options.horizon = 1;
  cem::AnyMpc mpc(model, options);

  // Loading it again gives the same type, which the planner accepts.
  model = cem::load_model_source(source);
  std::ofstream("map.csv") << "5,5,1\n";
  model.load("map", "map.csv");
  const cem::AnyPlan& plan = mpc.plan(model, std::array{0.0F});
  return model.name() == "Walker" && plan.cost == 1 && refuses_a_missing_file(model);
}
