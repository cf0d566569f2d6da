#include "planning/problem.hpp"

#include <algorithm>
#include <cmath>

#include "search/shaping.hpp"

namespace cem::detail {
namespace {

/// Writes the rows of `to` from positions `first`, `first + stride` and so on among the rows of
/// `from`, whose last row holds for ever. With a stride of 1 it works in place.
void resample(std::span<const float> from, double first, double stride, std::span<float> to,
              std::size_t size) {
  const std::size_t last = from.size() / size - 1;
  double position = first;
  for (std::size_t row = 0; row < to.size(); row += size, position += stride) {
    const double within = std::min(position, static_cast<double>(last));
    const auto before = static_cast<std::size_t>(within);
    const auto share = static_cast<float>(within - static_cast<double>(before));
    const float* low = &from[before * size];
    const float* high = before < last ? low + size : low;
    for (std::size_t i = 0; i < size; ++i) to[row + i] = low[i] + share * (high[i] - low[i]);
  }
}

}  // namespace

Problem::Problem(const ModelType& type, int index)
    : type_(&type),
      index_(index),
      history_(type),
      state_(type.state_size()),
      previous_(type.control_size()) {
  reset();
}

void Problem::reserve(const Layout& layout, const Timing& timing, AnyPlan& plan) {
  history_.reserve(timing);
  prepare_plan(*type_, layout.spec.steps, plan);
  start_.reserve(plan.controls.capacity());
  proposals_.resize(layout.spec.proposals);
  for (std::vector<float>& proposal : proposals_) proposal.reserve(start_.capacity());
}

void Problem::reset() {
  history_.reset();
  start_.assign(type_->control_size(), 0);
  start_is_given_ = false;
  proposed_ = 0;
  moment_ = {};
}

void Problem::set_applied_control(std::span<const float> control) {
  history_.correct(control);
  if (!has_planned() && !start_is_given_) start_.assign(control.begin(), control.end());
}

void Problem::set_initial_plan(std::span<const float> controls) {
  start_.assign(controls.begin(), controls.end());
  start_is_given_ = true;
}

void Problem::add_candidate(std::span<const float> controls) {
  proposals_[proposed_++].assign(controls.begin(), controls.end());
}

void Problem::begin(Search& search, const Timing& timing, bool warm_start, const float* state) {
  const SearchView& view = search.view();
  const std::size_t size = previous_.size();
  const std::size_t dimension = view.dimension;
  if (!history_.has_sent()) {
    for (std::size_t i = 0; i < size; ++i) {
      previous_[i] = nearest_choice(view.choices, view.plan.choices,
                                    std::clamp(0.0F, view.lower[i], view.upper[i]));
    }
    history_.correct(previous_);
  }
  std::ranges::copy(history_.last_sent(), previous_.begin());
  std::ranges::copy(previous_, view.previous_control(index_));
  moment_ = history_.advance(timing);
  std::copy_n(state, state_.size(), state_.begin());
  if (timing.delay > 0) history_.predict(search.model(), timing, state_.data());
  std::ranges::copy(state_, view.start_state(index_));

  const bool warm = warm_start && has_planned() && !start_is_given_;
  const double spacing = knot_spacing(view);
  if (!warm_start && !start_is_given_) start_.assign(size, 0);
  const double shift = warm ? timing.elapsed_steps : 0;
  resample(start_, shift, spacing, {view.mean + view.coordinate(index_, 0), dimension}, size);
  // A feasible or a given plan must not be lost, so it competes. Any other warm start does not: it
  // would hold the planner in a local optimum that the search drifts out of.
  competing_ = proposed_;
  if (start_is_given_ || view.constrained()) {
    std::vector<float>& start = proposals_[competing_++];
    start.resize(view.controls.rows);
    resample(start_, shift, 1, start, size);
  }
  for (int slot = 0; slot < competing_; ++slot)
    resample(proposals_[slot], 0, spacing, {view.proposal(index_, slot), dimension}, size);
  const int kept = warm ? view.standing[index_].kept : 0;
  for (int slot = 0; slot < kept; ++slot) {
    const std::span elite(view.kept_elite(index_, slot), dimension);
    resample(elite, timing.elapsed_steps / spacing, 1, elite, size);
  }

  // The spread starts afresh in every call, so a plan that has converged can still follow a change.
  search.restart(index_, history_.calls());
  view.standing[index_].kept = kept;
  Given& given = view.given[index_];
  given.start = moment_;
  given.first_change = static_cast<float>(
      has_planned() ? std::min(timing.elapsed_steps, timing.period_steps) : timing.period_steps);
  given.proposals = competing_;
}

void Problem::finish(const SearchView& view, const Outset& rules, Contest& contest, AnyPlan& plan) {
  auto& [chosen, challenger] = contest;
  Outset outset = last_outset(rules);
  outset.previous = previous_.data();
  outset.call = history_.calls();
  write_finalist(view, 0, chosen.controls);
  chosen.price(outset);
  for (int index = 1; index < finalists(view); ++index) {
    write_finalist(view, index, challenger.controls);
    challenger.price(outset);
    if (chosen.is_clearly_worse_than(challenger)) std::swap(chosen, challenger);
  }

  std::ptrdiff_t steps = chosen.report(outset, plan);
  if (!plan.feasible && outset.fresh_rollouts > 0 && view.constrained())
    steps = fall_back(view, outset, contest, plan);
  if (steps < view.steps) {
    // Controls after an episode's end cost nothing, so the search leaves them random.
    std::fill(plan.controls.begin() + steps * std::ssize(previous_), plan.controls.end(), 0.0F);
    restrain_in_place(view, plan.controls);
  }
  adopt(view, plan);
}

/// The cheapest plan often hugs a constraint, and breaks it under other chance. Takes any other
/// that does not, and returns what `Trial::report` does.
int Problem::fall_back(const SearchView& view, const Outset& outset, Contest& contest,
                       AnyPlan& plan) const {
  auto& [chosen, challenger] = contest;
  for (int index = 0; index < 2 + competing_; ++index) {
    write_finalist(view, index, challenger.controls);
    if (challenger.controls == chosen.controls) continue;
    challenger.price(outset);
    if (!challenger.is_feasible()) continue;
    const int steps = challenger.report(outset, plan);
    if (plan.feasible) return steps;
  }
  return chosen.report(outset, plan);
}

// The mean of good plans is usually better and smoother than any of them, but the mean of two ways
// round an obstacle goes through it, so the best candidate is a finalist too. So are the proposals,
// if the search has seen only splines near them.
int Problem::finalists(const SearchView& view) const {
  return 2 + (view.knots() < view.steps ? competing_ : 0);
}

void Problem::write_finalist(const SearchView& view, int index,
                             std::vector<float>& controls) const {
  if (index < 2)
    return shape(view, (index == 0 ? view.mean : view.best) + view.coordinate(index_, 0), controls);
  controls.resize(view.controls.rows);
  resample(proposals_[index - 2], 0, 1, controls, previous_.size());
  restrain_in_place(view, controls);
}

void Problem::adopt(const SearchView& view, AnyPlan& plan) {
  plan.invalid = view.standing[index_].invalid;
  const bool found = std::isfinite(view.standing[index_].best_cost) && std::isfinite(plan.cost);
  plan.status = found ? Status::iteration_limit : Status::failed;
  history_.send(std::span(plan.controls).first(previous_.size()));
  start_ = plan.controls;
  start_is_given_ = false;
  proposed_ = 0;
}

Outset Problem::last_outset(Outset rules) const {
  rules.state = state_.data();
  rules.previous = has_planned() ? previous_.data() : nullptr;
  rules.moment = moment_;
  rules.call = std::max<std::int64_t>(history_.calls() - 1, 0);
  return rules;
}

void Problem::shape(const SearchView& view, const float* candidate,
                    std::vector<float>& controls) const {
  if (!view.plan.shaped) return controls.assign(candidate, candidate + view.dimension);
  const std::ptrdiff_t size = view.plan.control_size;
  controls.resize(view.steps * size);
  for (int control = 0; control < size; ++control) {
    shape_control<float>(
        view, index_, control, [&](int knot) { return candidate[knot * size + control]; },
        [&](int step, float value) { controls[step * size + control] = value; });
  }
}

void Problem::restrain_in_place(const SearchView& view, std::vector<float>& controls) const {
  const std::ptrdiff_t size = view.plan.control_size;
  for (int control = 0; control < size; ++control) {
    const auto at = [&](int step) -> float& { return controls[step * size + control]; };
    restrain<float>(view, index_, control, at, [&](int step, float value) { at(step) = value; });
  }
}

}  // namespace cem::detail
