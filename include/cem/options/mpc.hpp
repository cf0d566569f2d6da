#pragma once

#include <vector>

#include "cem/options/search.hpp"

namespace cem {

/// Times are in seconds, by the model's `dt`. For a model with no `dt` they are in steps.
/// A list has a value for each control, or one for all.
struct MpcOptions : SearchOptions {
  MpcOptions() { iterations = 4; }

  Method method = Method::cem;
  /// Steps in a plan.
  int horizon = 25;
  /// Search over this many knots of a spline. 0, or more than the horizon, is a knot for each step.
  int knots = 0;
  /// Each call's initial standard deviation, as a share of half a control's range.
  double spread = 0.5;
  /// The same for each control. It takes the place of `spread`.
  std::vector<double> control_spread;
  /// Start each call from the last plan, shifted by the time that passed, rather than from zero.
  bool warm_start = true;
  /// Each step's cost counts this much of the one before.
  double discount = 1;

  /// Rollouts for each candidate of a model with `Noise` or `randomize`. An ensemble rounds them up
  /// to a multiple of its members. A model with no chance in it needs and gets only one.
  int rollouts = 16;
  /// What a candidate costs: the mean of its rollouts, the worst, or the mean of the worst few.
  Risk risk = Risk::mean;
  /// The share of the rollouts that `cvar` takes.
  double cvar_fraction = 0.25;

  /// For `icem`: the noise's power falls as frequency^-colour. 0 is white; higher is smoother.
  double colour = 2;
  /// For `icem`: the share of the elites that are candidates again, in the next call too.
  double keep_fraction = 0.3;
  /// For `icem`: each iteration divides the population by this, down to twice the elites.
  double population_decay = 1.25;
  /// For `mppi`: a candidate that costs this much more than the best has 1/e of its weight.
  double temperature = 1;

  /// The budget for a call, in milliseconds. 0 is none. With one, results depend on timing.
  double deadline_ms = 0;
  /// The time between calls, for which each call's control is held. 0 is one step.
  double control_period = 0;
  /// The time from a call until its control takes effect.
  double delay = 0;
  /// The most that a control may change in a second. Empty or infinite is no limit.
  std::vector<double> rate_limit;

  /// Independent problems that each call plans for.
  int batch = 1;
  /// Room for this many of the caller's own candidates in a call, for each problem.
  int extra_candidates = 4;
};

}  // namespace cem
