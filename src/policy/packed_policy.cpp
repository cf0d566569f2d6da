#include "policy/packed_policy.hpp"

#include <cmath>

#include "base/require.hpp"

namespace cem {
namespace detail {
namespace {

void check_numbers(std::string_view name, std::span<const float> numbers, std::size_t length,
                   std::string_view one_for) {
  if (numbers.size() != length)
    refuse(concat("the length of ", name), numbers.size(), length, ": one for each ", one_for);
  for (std::size_t i = 0; i < length; ++i) {
    if (!std::isfinite(numbers[i])) refuse(concat(name, "[", i, "]"), numbers[i], "finite");
  }
}

}  // namespace

PackedPolicy pack(const Policy& policy) {
  require_between("the number of layers", std::ssize(policy.layers), 1, limit::hidden_layers + 1);
  const Policy::Input& input = policy.input;
  std::size_t width = input.offset.size();
  require_between("the length of input.offset", std::ssize(input.offset), 1, limit::layer_width);
  check_numbers("input.offset", input.offset, width, "input");
  check_numbers("input.scale", input.scale, width, "input");

  PackedPolicy packed;
  packed.network.inputs = static_cast<int>(width);
  for (std::size_t i = 0; i < width; ++i)
    packed.scaling.insert(packed.scaling.end(), {input.offset[i], input.scale[i]});

  for (const Policy::Layer& layer : policy.layers) {
    const std::string name = concat("layers[", packed.network.layers.size(), "]");
    require_between(concat("the number of rows in ", name, ".weight"), std::ssize(layer.weight), 1,
                    limit::layer_width);
    check_numbers(name + ".bias", layer.bias, layer.weight.size(), "row of weight");
    for (std::size_t unit = 0; unit < layer.weight.size(); ++unit) {
      const std::vector<float>& row = layer.weight[unit];
      check_numbers(concat(name, ".weight[", unit, "]"), row, width, "input of the layer");
      packed.weights.push_back(layer.bias[unit]);
      packed.weights.insert(packed.weights.end(), row.begin(), row.end());
    }
    width = layer.weight.size();
    packed.network.layers.push_back({static_cast<int>(width), layer.activation});
  }

  const Policy::Output& output = policy.output;
  check_numbers("output.offset", output.offset, width, "output");
  check_numbers("output.scale", output.scale, width, "output");
  check_numbers("output.low", output.low, width, "output");
  check_numbers("output.high", output.high, width, "output");
  for (std::size_t i = 0; i < width; ++i) {
    if (output.low[i] > output.high[i]) {
      refuse(concat("output.low[", i, "]"), output.low[i], "at most output.high[", i,
             "], which is ", output.high[i]);
    }
    packed.scaling.insert(packed.scaling.end(),
                          {output.offset[i], output.scale[i], output.low[i], output.high[i]});
  }
  return packed;
}

std::vector<Policy::Layer> unpack_layers(const NetworkShape& network,
                                         std::span<const float> weights) {
  std::vector<Policy::Layer> layers;
  int inputs = network.inputs;
  auto next = weights.begin();
  for (const LayerShape& shape : network.layers) {
    Policy::Layer& layer = layers.emplace_back();
    layer.activation = shape.activation;
    for (int unit = 0; unit < shape.width; ++unit, next += inputs) {
      layer.bias.push_back(*next++);
      layer.weight.emplace_back(next, next + inputs);
    }
    inputs = shape.width;
  }
  return layers;
}

}  // namespace detail

std::vector<float> Policy::act(std::span<const float> observation) const {
  using detail::Single;
  const detail::PackedPolicy packed = detail::pack(*this);
  detail::check_numbers("observation", observation, input.offset.size(), "input");
  const detail::DynamicShape shape = packed.network.dynamic();
  std::vector<Single> values(observation.begin(), observation.end());
  std::vector<Single> scratch(std::size_t{2} * shape.widest);
  std::vector<Single> control(output.low.size());
  detail::act(
      shape, [&](int i) { return Single(packed.weights[i]); }, packed.scaling.data(), values.data(),
      packed.network.inputs, control.data(), static_cast<int>(control.size()), scratch.data());
  std::vector<float> result(control.size());
  for (std::size_t i = 0; i < result.size(); ++i) control[i].store(&result[i]);
  return result;
}

}  // namespace cem
