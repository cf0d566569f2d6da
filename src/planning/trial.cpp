#include "planning/trial.hpp"

#include <algorithm>
#include <cmath>

#include "cem/detail/cpu_rollouts.hpp"
#include "search/ranking.hpp"

namespace cem::detail {

void prepare_plan(const ModelType& type, int horizon, AnyPlan& plan) {
  const std::size_t steps = horizon;
  plan.controls.reserve(steps * type.control_size());
  plan.states.reserve((steps + 1) * type.state_size());
  plan.terms.clear();
  for (const std::string& name : type.term_names) plan.terms.push_back({name});
  if (plan.terms.empty()) plan.terms.push_back({"cost"});
  if (type.has_final_cost) plan.terms.push_back({"final_cost"});
}

void Trial::reserve(int horizon, const Outset& rules) {
  controls.reserve(static_cast<std::size_t>(horizon) * type_->control_size());
  record_.reserve(record_size(horizon));
  if (rules.lanes != nullptr) tile_of_records_.reserve(record_size(0) * tile_size);
  costs_.reserve(std::max(rules.fresh_rollouts, 1));
}

void Trial::price(const Outset& outset) {
  record_.resize(record_size(horizon()));
  if (outset.lanes != nullptr) tile_of_records_.resize(record_size(0) * tile_size);
  sample(outset, Purpose::choosing_plan, nullptr);
}

bool Trial::is_clearly_worse_than(const Trial& other) const {
  if (!std::isfinite(other.price_.cost)) return false;
  if (!std::isfinite(price_.cost)) return true;
  if (price_.violation != other.price_.violation) return price_.violation > other.price_.violation;
  const auto count = static_cast<double>(costs_.size());
  double sum = 0;
  double sum_of_squares = 0;
  for (std::size_t i = 0; i < costs_.size(); ++i) {
    const double excess = double{costs_[i]} - other.costs_[i];
    sum += excess;
    sum_of_squares += excess * excess;
  }
  const double variance = std::max(sum_of_squares / count - square(sum / count), 0.0);
  return double{price_.cost} - other.price_.cost >
         2 * std::sqrt(variance / std::max(count - 1, 1.0));
}

int Trial::report(const Outset& outset, AnyPlan& plan) {
  for (CostTerm& term : plan.terms) term.cost = 0;
  if (outset.fresh_rollouts > 0) {
    sample(outset, Purpose::reporting_plan, &plan.terms);
    simulate(outset, {.nominal = true, .traced = true});
  } else {
    add_terms({record_.data(), 1}, horizon(), 1, plan.terms);
  }
  plan.controls = controls;
  plan.cost = price_.cost;
  plan.violation = std::max(price_.violation, record_[RecordLayout::violation]);
  plan.feasible = plan.violation == 0 && std::isfinite(plan.cost);

  // An episode that ends early stays in its final state.
  const auto steps = static_cast<int>(record_[RecordLayout::steps]);
  const int size = type_->state_size();
  const RecordLayout layout = type_->record();
  plan.states.resize(static_cast<std::size_t>(horizon() + 1) * size);
  float* to = plan.states.data();
  for (int step = 0; step <= horizon(); ++step) {
    const float* from = &record_[step < steps ? layout.step(step) : RecordLayout::final_state];
    for (int i = 0; i < size; ++i) *to++ = from[i];
  }
  return std::max(steps, longest_);
}

Simulation Trial::from(const Outset& outset, Simulation simulation) const {
  simulation.start = outset.state;
  simulation.previous = outset.previous;
  simulation.moment = outset.moment;
  simulation.steps = horizon();
  simulation.discount = outset.discount;
  simulation.controls = controls.data();
  return simulation;
}

void Trial::simulate(const Outset& outset, const Simulation& simulation) {
  type_->simulate(outset.model, from(outset, simulation), nullptr, record_.data());
}

void Trial::sample(const Outset& outset, Purpose purpose, std::vector<CostTerm>* terms) {
  const bool certain = outset.fresh_rollouts == 0;
  const int count = certain ? 1 : outset.fresh_rollouts;
  const std::uint64_t key = certain ? 0 : stream_key(outset.seed, purpose, outset.call);
  const float share = 1 / static_cast<float>(count);
  costs_.clear();
  price_.violation = 0;
  longest_ = 0;
  for (int rollout = 0; rollout < count; ++rollout) {
    const Simulation simulation{
        .key = key, .episode = rollout, .nominal = certain, .traced = certain, .summed = true};
    Record record{record_.data(), 1};
    if (certain || outset.lanes == nullptr) {
      simulate(outset, simulation);
    } else {
      if (rollout % tile_size == 0) {
        outset.lanes->try_plan(outset.model, from(outset, simulation),
                               std::min(count - rollout, tile_size), tile_of_records_.data());
      }
      record = {&tile_of_records_[rollout % tile_size], tile_size};
    }
    costs_.push_back(record[RecordLayout::cost]);
    price_.violation += share * record[RecordLayout::violation];
    longest_ = std::max(longest_, static_cast<int>(record[RecordLayout::steps]));
    if (terms != nullptr) add_terms(record, 0, share, *terms);
  }
  price_.cost = std::isnan(price_.violation)
                    ? NAN
                    : tail_mean<float>([&](int i) { return costs_[i]; }, count, outset.tail);
}

void Trial::add_terms(Record record, int traced_steps, float share,
                      std::vector<CostTerm>& terms) const {
  if (type_->has_final_cost) terms.back().cost += share * record[RecordLayout::final_cost];
  const int sums = type_->record().step(traced_steps);
  for (int i = 0; i < term_count(); ++i) terms[i].cost += share * record[sums + i];
}

}  // namespace cem::detail
