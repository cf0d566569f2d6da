#include "cem/tasks/learned.hpp"

#include <vector>

#include "cem/policy.hpp"

namespace cem::tasks {

Mlp<6, 4> Learned::lags() {
  const auto each = [](std::size_t count, float value) { return std::vector<float>(count, value); };
  Policy policy;
  policy.input = {each(6, 0), each(6, 1)};
  policy.layers = {
      {{{-1, 0, 1, 0, 0, 0}, {0, -1, 0, 1, 0, 0}, {0, 0, -1, 0, 2, 0}, {0, 0, 0, -1, 0, 2}},
       each(4, 0),
       Activation::tanh}};
  policy.output.offset = each(4, 0);
  policy.output.scale = policy.output.high = each(4, 3);
  policy.output.low = each(4, -3);
  Mlp<6, 4> network;
  network.assign(policy);
  return network;
}

}  // namespace cem::tasks
