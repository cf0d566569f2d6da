#include "cem/mlp.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "base/files.hpp"
#include "base/json.hpp"
#include "policy/packed_policy.hpp"
#include "policy/policy_file.hpp"

namespace cem::detail {

void MlpTable::assign(const Policy* members, std::size_t count) {
  require_between("the number of members", count, 1U, std::size_t{limit::members});
  int widest = 0;
  const auto flatten = [&](Policy network) {
    if (network.discrete()) refuse("output.choices", "set", "left out for an Mlp");
    // Dynamics need no clipping.
    constexpr float largest = std::numeric_limits<float>::max();
    if (network.output.low.empty())
      network.output.low.assign(network.output.offset.size(), -largest);
    if (network.output.high.empty())
      network.output.high.assign(network.output.offset.size(), largest);
    std::vector<float> flat = pack(network).scaling;
    if (std::ssize(network.input.offset) != inputs_)
      refuse("the network's number of inputs", network.input.offset.size(), inputs_);
    if (std::ssize(network.layers.back().bias) != outputs_)
      refuse("the network's number of outputs", network.layers.back().bias.size(), outputs_);
    const auto end_line = [&] { flat.resize((flat.size() + panel - 1) / panel * panel); };
    flat.resize(padded(scaling_size(inputs_, outputs_)));
    for (const Policy::Layer& layer : network.layers) {
      const auto width = static_cast<int>(layer.bias.size());
      const bool last = &layer == &network.layers.back();
      if (!last && width > width_)
        refuse("the width of a hidden layer", width, "at most this Mlp's Width, ", width_);
      widest = std::max(widest, width);
      flat.insert(flat.end(), {static_cast<float>(width), static_cast<float>(layer.activation),
                               last ? 1.0F : 0.0F});
      end_line();
      for (int first = 0; first < width; first += panel) {
        for (int input = -1; input < std::ssize(layer.weight[0]); ++input) {
          for (int unit = first; unit < std::min(first + panel, width); ++unit)
            flat.push_back(input < 0 ? layer.bias[unit] : layer.weight[unit][input]);
          end_line();
        }
      }
    }
    return flat;
  };

  std::vector<std::vector<float>> flat;
  std::size_t size = 0;
  for (const Policy& network : std::span(members, count)) {
    const auto one = [&] { return flatten(network); };
    flat.push_back(count == 1 ? one() : with_context(concat("members[", flat.size(), "]"), one));
    size = std::max(size, flat.back().size());
  }
  require_between("the number of weights", size * count, 1U, std::size_t{limit::table_floats});
  float* to = rewrite(size * count);
  for (std::vector<float>& member : flat) {
    member.resize(size);
    to = std::ranges::copy(member, to).out;
  }
  members_ = static_cast<int>(count);
  member_size_ = size;
  widest_ = widest;
}

void MlpTable::load(const char* file) {
  const std::string text = read_text(file);
  with_context(file, [&] {
    const Json json = parse_json(text);
    const Node root(json, "");
    const auto read = [](const Node& network) { return read_network(network, true); };
    assign(root.has("members") ? root["members"].list(read) : std::vector{read(root)});
  });
}

void MlpTable::check() const {
  if (members_ == 0) throw InputError("the network is empty, but must be loaded or assigned");
}

}  // namespace cem::detail
