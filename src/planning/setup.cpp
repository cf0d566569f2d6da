#include "planning/setup.hpp"

#include <algorithm>
#include <limits>

#include "base/require.hpp"
#include "cem/simulator.hpp"
#include "cem/system.hpp"
#include "model/checks.hpp"
#include "planning/timing.hpp"

namespace cem::detail {
namespace {

// Comparing two plans under noise needs enough rollouts for a standard error.
constexpr int fewest_fresh_rollouts = 8;

void check_list(const ModelType& type, std::string_view name, const std::vector<double>& list,
                double highest) {
  if (list.size() > 1 && list.size() != type.control_names.size()) {
    refuse(concat("the length of ", name), list.size(),
           "1, or one for each control: ", join(type.control_names));
  }
  for (const double value : list) require_positive(name, value, highest);
}

}  // namespace

void check(ModelRef model, const MpcOptions& options) {
  const ModelType& type = model.type();
  require_between("horizon", options.horizon, 1,
                  std::min(limit::dimension / type.control_size(),
                           limit::floats_per_episode / type.record().step(1)));
  require_between("knots", options.knots, 0, limit::dimension);
  require_positive("spread", options.spread, limit::spread);
  check_list(type, "control_spread", options.control_spread, limit::spread);
  require_positive("discount", options.discount, 1);
  require_between("rollouts", options.rollouts, 1, limit::scenarios);
  require_positive("cvar_fraction", options.cvar_fraction, 1);
  require_between("colour", options.colour, 0, 4);
  require_between("keep_fraction", options.keep_fraction, 0, 1);
  require_between("population_decay", options.population_decay, 1, 10);
  require_between("temperature", options.temperature, 1 / limit::magnitude, limit::magnitude);
  require_between("deadline_ms", options.deadline_ms, 0, 1000 * limit::seconds);
  require_between("control_period", options.control_period, 0, limit::seconds);
  require_between("delay", options.delay, 0, limit::seconds);
  check_list(type, "rate_limit", options.rate_limit, std::numeric_limits<double>::infinity());
  require_between("batch", options.batch, 1, limit::batch);
  require_between("batch times the numbers in a state and a control",
                  std::int64_t{options.batch} * (type.state_size() + type.control_size()), 1,
                  limit::table_floats);
  require_between("extra_candidates", options.extra_candidates, 0, limit::extra_candidates);
  if (options.method == Method::mppi && options.covariance == Covariance::full)
    refuse("covariance", "full", "diagonal for mppi, which does not refit it");
  if (type.choice_count > 0 && !options.rate_limit.empty())
    refuse("rate_limit", join(options.rate_limit), "unset for a discrete control");
  if (Simulator::behind(model) != nullptr) {
    const char* reason = " for a Simulator, whose function alone decides the cost";
    if (options.delay != 0) refuse("delay", options.delay, 0, reason);
    if (options.discount != 1) refuse("discount", options.discount, 1, reason);
    if (options.risk != Risk::mean) refuse("risk", name_of(options.risk), "mean", reason);
    if (options.batch != 1) refuse("batch", options.batch, 1, " for a Simulator");
  }
  timing_for(model, options, {});
  const SearchSpec spec = layout_for(model, options).spec;
  require_between("rollouts, as a multiple of the ensemble's members,", spec.scenarios, 1,
                  limit::scenarios);
  check(options, spec);
}

Layout layout_for(ModelRef model, const MpcOptions& options) {
  const ModelType& type = model.type();
  const int members = ensemble_size(model);
  const bool noisy = type.noise_size > 0 || type.has_randomize;
  const auto rollouts = [&](int wanted) {
    return noisy ? divide_up(wanted, members) * members : members;
  };
  const int knots = options.knots > 0 ? std::min(options.knots, options.horizon) : options.horizon;
  const bool shaped = knots < options.horizon || type.choice_count > 0 ||
                      !options.rate_limit.empty() || options.control_period > 0;
  const bool icem = options.method == Method::icem;

  return {
      .compute = {options.backend, options.instruction_set, options.threads, 0,
                  options.cuda_stream},
      .samples = options.samples,
      .elite_fraction = options.elite_fraction,
      .covariance = options.covariance,

      .timed = options.deadline_ms > 0,
      .spec = {.dimension = knots * type.control_size(),
               .problems = options.batch,
               .pricing = {Simulator::behind(model) == nullptr ? &type : nullptr, {}},
               .scenarios = rollouts(options.rollouts),
               .steps = options.horizon,
               .inputs = options.batch * (type.state_size() + type.control_size()),
               .plan = {type.state_size(), type.control_size(), type.choice_count, shaped},
               // One is for the starting plan. Half of the population is always left for drawing.
               .proposals = std::min(1 + options.extra_candidates, options.samples / 2),
               .kept_share = icem ? options.keep_fraction : 0,
               // A full covariance learns its own correlations.
               .coloured =
                   icem && options.colour > 0 && options.covariance == Covariance::diagonal},
      .fresh_rollouts =
          noisy || members > 1 ? rollouts(std::max(options.rollouts, fewest_fresh_rollouts)) : 0,
      // Each lane would have to evaluate every member.
      .fresh_in_lanes = noisy && members == 1};
}

Variation variation_for(const MpcOptions& options) {
  const double cvar_or_worst = options.risk == Risk::cvar ? options.cvar_fraction : 0;
  return {.temperature = options.method == Method::mppi ? options.temperature : 0,
          .population_decay = options.method == Method::icem ? options.population_decay : 1,
          .colour = options.colour,
          .tail = options.risk == Risk::mean ? 1 : cvar_or_worst,
          .discount = options.discount};
}

}  // namespace cem::detail
