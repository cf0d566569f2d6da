#include <functional>
#include <optional>

#include "binding/model.hpp"
#include "binding/options.hpp"
#include "binding/simulator.hpp"
#include "binding/turns.hpp"
#include "cem/any_mpc.hpp"
#include "cem/system.hpp"

namespace cem::python {
namespace {

using PlanFields = nb::typed<nb::tuple, nb::any, nb::ellipsis>;

std::vector<Range> ranges_in(const Floats& bounds) {
  std::vector<Range> ranges(bounds.size() / 2);
  const float* next = bounds.data();
  for (Range& range : ranges) range = {*next++, *next++};
  return ranges;
}

/// Plans with a model or with a function. Each call brings the one that it needs, so that the
/// planner owns no Python object, which the garbage collector could not see.
class Planner {
 public:
  Planner(const Model& model, const Record& keywords) {
    const auto now = model.frozen();
    set_up(*now, with_keywords(plan_defaults(*now), keywords));
  }

  Planner(const Floats& bounds, double dt, const Record& keywords) {
    simulator_.emplace(
        ranges_in(bounds), [this](const PlanBatch& batch) { price_in_python(price_, batch); }, dt);
    set_up(*simulator_, with_keywords(MpcOptions(), keywords));
  }

  PlanFields plan(const Model& model, const Floats& state) {
    const std::scoped_lock turn(turns_);
    const auto now = model.frozen();
    return fields_of(interruptibly([&] { return std::cref(mpc_->plan(*now, span_of(state))); }));
  }

  PlanFields plan_by(nb::handle price) {
    const std::scoped_lock turn(turns_);
    price_ = price;
    return fields_of(without_gil([&] { return std::cref(mpc_->plan(simulator_.value(), {})); }));
  }

  std::vector<PlanFields> plan_batch(const Model& model, const Floats& states) {
    const std::scoped_lock turn(turns_);
    const auto now = model.frozen();
    std::vector<PlanFields> result;
    for (const AnyPlan& plan :
         interruptibly([&] { return mpc_->plan_batch(*now, span_of(states)); }))
      result.push_back(fields_of(plan));
    return result;
  }

  PlanFields roll_out(const Model& model, const Floats& state, const Floats& controls,
                      int problem) {
    const std::scoped_lock turn(turns_);
    const auto now = model.frozen();
    return fields_of(without_gil([&] {
      return std::cref(mpc_->roll_out(*now, span_of(state), span_of(controls), problem));
    }));
  }

  std::vector<Output> elite_states(int most, int problem) {
    const std::scoped_lock turn(turns_);
    std::vector<Output> result;
    for (const auto& states : without_gil([&] { return mpc_->elite_states(most, problem); }))
      result.push_back(rows_of(states, state_size_));
    return result;
  }

  void set_options(const Record& keywords) {
    const std::scoped_lock turn(turns_);
    const MpcOptions options = with_keywords(mpc_->options(), keywords);
    without_gil([&] { mpc_->set_options(options); });
  }

  void set_bounds(const Floats& bounds) {
    const std::scoped_lock turn(turns_);
    simulator_.value().set_bounds(ranges_in(bounds));
  }

  /// The planner for one short call, as in `planner.turn()->reset()`.
  auto turn() {
    struct Turn {
      std::scoped_lock<Turns> lock;
      AnyMpc* mpc;
      AnyMpc* operator->() const { return mpc; }
    };
    return Turn{std::scoped_lock(turns_), &*mpc_};
  }

 private:
  void set_up(ModelRef model, const MpcOptions& options) {
    state_size_ = model.type().state_size();
    control_size_ = model.type().control_size();
    without_gil([&] { mpc_.emplace(model, options); });
  }

  /// In the order of the Python class.
  [[nodiscard]] PlanFields fields_of(const AnyPlan& plan) const {
    constexpr std::array statuses{"iteration_limit", "converged", "failed", "deadline"};
    nb::dict terms;
    for (const CostTerm& term : plan.terms) terms[nb::cast(term.name)] = term.cost;
    return nb::borrow<PlanFields>(
        nb::make_tuple(rows_of(plan.controls, control_size_), rows_of(plan.states, state_size_),
                       plan.cost, statuses.at(static_cast<std::size_t>(plan.status)),
                       plan.iterations, plan.invalid, plan.feasible, plan.violation, terms));
  }

  Turns turns_;
  nb::handle price_;
  std::optional<Simulator> simulator_;
  std::optional<AnyMpc> mpc_;
  std::size_t state_size_ = 0, control_size_ = 0;
};

}  // namespace

void bind_planner(nb::module_& module) {
  nb::class_<Planner>(module, "Planner")
      .def(nb::init<const Model&, const Record&>())
      .def(nb::init<const Floats&, double, const Record&>())
      .def("plan", &Planner::plan)
      .def("plan_by", &Planner::plan_by)
      .def("plan_batch", &Planner::plan_batch)
      .def("roll_out", &Planner::roll_out)
      .def("elite_states", &Planner::elite_states)
      .def("set_options", &Planner::set_options)
      .def("set_bounds", &Planner::set_bounds)
      .def("options", [](Planner& self) { return as_keywords(self.turn()->options()); })
      .def("backend", [](Planner& self) { return name_of(self.turn()->backend()); })
      .def("reset", [](Planner& self) { self.turn()->reset(); })
      .def("reset_problem", [](Planner& self, int problem) { self.turn()->reset(problem); })
      .def("set_elapsed", [](Planner& self, double seconds) { self.turn()->set_elapsed(seconds); })
      .def("set_applied_control",
           [](Planner& self, const Floats& control, int problem) {
             self.turn()->set_applied_control(span_of(control), problem);
           })
      .def("set_initial_plan",
           [](Planner& self, const Floats& controls, int problem) {
             self.turn()->set_initial_plan(span_of(controls), problem);
           })
      .def("add_candidate", [](Planner& self, const Floats& controls, int problem) {
        self.turn()->add_candidate(span_of(controls), problem);
      });
}

}  // namespace cem::python
