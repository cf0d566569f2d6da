#include <algorithm>

#include "cem/policy.hpp"
#include "policy/packed_policy.hpp"

namespace cem {

using detail::Single;

struct Actor::Workspace {
  explicit Workspace(const Policy& policy)
      : packed(detail::pack(policy)),
        shape(packed.network.dynamic()),
        inputs(packed.network.inputs),
        scratch(std::size_t{2} * shape.widest),
        outputs(packed.network.layers.back().width),
        control(policy.control_size()),
        discrete(policy.discrete()) {}

  detail::PackedPolicy packed;
  detail::DynamicShape shape;
  std::vector<Single> inputs, scratch, outputs;
  std::vector<float> control;
  bool discrete;
};

Actor::Actor(const Policy& policy) : workspace_(std::make_unique<Workspace>(policy)) {}
Actor::Actor(Actor&& other) noexcept = default;
Actor& Actor::operator=(Actor&& other) noexcept = default;
Actor::~Actor() = default;

std::span<const float> Actor::act(std::span<const float> observation) {
  Workspace& work = *workspace_;
  detail::check_numbers("observation", observation, work.inputs.size(), "input");
  std::ranges::copy(observation, work.inputs.begin());
  detail::act(
      work.shape, [&](int i) { return Single(work.packed.weights[i]); }, work.packed.scaling.data(),
      work.inputs.data(), work.packed.network.inputs, work.outputs.data(),
      static_cast<int>(work.outputs.size()), work.discrete, work.scratch.data());
  for (std::size_t i = 0; i < work.control.size(); ++i) work.outputs[i].store(&work.control[i]);
  return work.control;
}

std::vector<float> Policy::act(std::span<const float> observation) const {
  Actor actor(*this);
  const std::span<const float> control = actor.act(observation);
  return {control.begin(), control.end()};
}

}  // namespace cem
