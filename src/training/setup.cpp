#include "training/setup.hpp"

#include <cmath>

#include "base/require.hpp"
#include "model/checks.hpp"
#include "policy/packed_policy.hpp"
#include "training/scaling.hpp"

namespace cem::detail {
namespace {

NetworkShape network_of(const ModelType& type, const TrainerOptions& options) {
  NetworkShape network{type.observation_size(), {}};
  for (const int width : options.hidden) network.layers.push_back({width, options.activation});
  const int outputs = type.choice_count > 0 ? type.choice_count : type.control_size();
  network.layers.push_back({outputs, Activation::linear});
  return network;
}

void check_stopping(const ModelType& type, const TrainerOptions& options) {
  if (!std::isfinite(options.time_budget) || options.time_budget < 0)
    refuse("time_budget", options.time_budget, "a number of seconds, or 0 for none");
  if (options.target_cost && !std::isfinite(*options.target_cost))
    refuse("target_cost", *options.target_cost, "finite");
  if (!options.target_success) return;
  require_positive("target_success", *options.target_success, 1);
  if (!type.has_success) {
    refuse("target_success", *options.target_success, "left out, as ", type.name,
           " does not define success; use target_cost");
  }
}

}  // namespace

const TrainerOptions& checked(const ModelType& type, const TrainerOptions& options) {
  require_start(type);
  require_positive("spread", options.spread, limit::spread);
  require_between("scenarios", options.scenarios, 1, limit::scenarios);
  require_between("searches", options.searches, 1, limit::searches);
  require_between("exploring_iterations", options.exploring_iterations, 1, limit::iterations);
  require_between("validation_episodes", options.validation_episodes, 1, limit::episodes);
  require_between("the number of hidden layers", std::ssize(options.hidden), 0,
                  limit::hidden_layers);
  for (const int width : options.hidden)
    require_between("the width of a hidden layer", width, 1, limit::layer_width);
  require_between("the number of weights", network_of(type, options).weight_count(), 1U,
                  std::size_t{limit::dimension});
  check_stopping(type, options);
  return options;
}

Policy blank_policy(const AnyModel& model, const TrainerOptions& options) {
  const ModelType& type = ModelRef(model).type();
  const NetworkShape network = network_of(type, checked(type, options));
  Policy policy;
  policy.input = input_scaling(model, options.seed);
  policy.layers = unpack_layers(network, std::vector<float>(network.weight_count()));
  policy.output = output_scaling(model);
  return adopt_policy(model, policy);
}

Policy adopt_policy(const AnyModel& model, const Policy& policy) {
  Policy adopted = fit_to(model, policy);
  const auto fields = model.fields();
  const auto tables = model.tables();
  adopted.task = model.name();
  adopted.fields = {fields.begin(), fields.end()};
  // A file cannot hold infinity, and such a field is a default that says "no limit".
  std::erase_if(adopted.fields, [](const auto& field) { return !std::isfinite(field.second); });
  adopted.tables = {tables.begin(), tables.end()};
  return adopted;
}

Policy with_bounds_of(const AnyModel& model, const Policy& policy) {
  Policy result = fit_to(model, policy);
  if (policy.fields.empty() || adopt_policy(model, policy).fields == policy.fields) return result;
  const Policy::Output own = output_scaling(model);
  result.output.low = own.low;
  result.output.high = own.high;
  return result;
}

TrainerOptions with_shape_of(const Policy& policy, TrainerOptions options) {
  options.hidden.clear();
  for (std::size_t i = 0; i + 1 < policy.layers.size(); ++i)
    options.hidden.push_back(static_cast<int>(policy.layers[i].bias.size()));
  if (!options.hidden.empty()) options.activation = policy.layers.front().activation;
  return options;
}

}  // namespace cem::detail
