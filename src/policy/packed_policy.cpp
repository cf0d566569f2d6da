#include "policy/packed_policy.hpp"

#include <algorithm>
#include <cmath>

#include "base/require.hpp"
#include "model/checks.hpp"

namespace cem::detail {

void check_numbers(std::string_view name, std::span<const float> numbers, std::size_t length,
                   std::string_view one_for) {
  if (numbers.size() != length)
    refuse(concat("the length of ", name), numbers.size(), length, ": one for each ", one_for);
  for (std::size_t i = 0; i < length; ++i) {
    if (!std::isfinite(numbers[i])) refuse(concat(name, "[", i, "]"), numbers[i], "finite");
  }
}

namespace {

void pack_output(const Policy::Output& output, std::size_t width, std::vector<float>& scaling) {
  if (!output.choices.empty()) {
    check_numbers("output.choices", output.choices, width, "output");
    scaling.insert(scaling.end(), output.choices.begin(), output.choices.end());
    return;
  }
  check_numbers("output.offset", output.offset, width, "output");
  check_numbers("output.scale", output.scale, width, "output");
  check_numbers("output.low", output.low, width, "output");
  check_numbers("output.high", output.high, width, "output");
  for (std::size_t i = 0; i < width; ++i) {
    if (output.low[i] > output.high[i]) {
      refuse(concat("output.low[", i, "]"), output.low[i], "at most output.high[", i,
             "], which is ", output.high[i]);
    }
    scaling.insert(scaling.end(),
                   {output.offset[i], output.scale[i], output.low[i], output.high[i]});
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

  pack_output(policy.output, width, packed.scaling);
  return packed;
}

Policy fit_to(ModelRef model, Policy policy) {
  const auto require_count = [](std::string_view what, std::size_t count,
                                const std::vector<std::string>& names) {
    if (count != names.size())
      refuse(concat("the policy's number of ", what), count, names.size(), " for this model (",
             join(names), ")");
  };
  pack(policy);
  const ModelType& type = model.type();
  Policy::Output& output = policy.output;
  require_count("inputs", policy.input.offset.size(), type.observation_names);
  if (std::ssize(output.choices) != type.choice_count) {
    refuse("the length of the policy's output.choices", output.choices.size(), type.choice_count,
           " for this model, whose control is ", type.choice_count > 0 ? "discrete" : "continuous");
  }
  require_count("outputs", policy.control_size(), type.control_names);
  const std::vector<Range> bounds = read_bounds(model);
  clip_controls(model, bounds, output.low);
  clip_controls(model, bounds, output.high);
  // Fields may have changed the choices. The policy's own order holds if they are still the same.
  std::vector<float> choices(type.choice_count);
  if (policy.discrete()) type.choices(model.data(), choices.data());
  if (!std::ranges::is_permutation(choices, output.choices)) output.choices = choices;
  return policy;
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

}  // namespace cem::detail
