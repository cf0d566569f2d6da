#pragma once

// How C++ spells each kernel of rollout.cuh for a model and a network.

#include <string>
#include <string_view>

#include "base/text.hpp"
#include "cem/system.hpp"
#include "search/engine.hpp"

namespace cem::detail {

/// A field behind a macro of the host's compiler would shift all that follow it.
inline std::string checked_source(const ModelType& model) {
  return concat(model.gpu_source, "\nstatic_assert(sizeof(", model.name, ") == ", model.size,
                ", \"the model has other fields here than on the host\");\n");
}

inline std::string shape_name(const NetworkShape& network) {
  std::string name = concat("cem::detail::FixedShape<", network.weight_count());
  for (const LayerShape& layer : network.layers) {
    name += concat(", cem::detail::LayerShape{", layer.width,
                   ", cem::Activation::", name_of(layer.activation), "}");
  }
  return name + ">";
}

inline std::string pricing_kernel_name(std::string_view model, const NetworkShape& network) {
  if (network.layers.empty()) return concat("cem::detail::PlanKernel<", model, ">");
  return concat("cem::detail::PolicyKernel<", model, ", ", shape_name(network), ">");
}

inline std::string episode_kernel_name(std::string_view model, const NetworkShape& network) {
  return concat("cem::detail::EpisodeKernel<", model, ", ", shape_name(network), ">");
}

}  // namespace cem::detail
