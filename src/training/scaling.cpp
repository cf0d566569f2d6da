#include "training/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "model/checks.hpp"
#include "search/keys.hpp"

namespace cem::detail {
namespace {

constexpr int pilot_episodes = 64;

/// Welford's running mean and variance, of the finite values.
struct Moments {
  double count = 0;
  double mean = 0;
  double squared_deviations = 0;

  void add(double value) {
    if (!std::isfinite(value)) return;
    const double deviation = value - mean;
    mean += deviation / ++count;
    squared_deviations += deviation * (value - mean);
  }
  [[nodiscard]] double stddev() const {
    return std::sqrt(squared_deviations / std::max(count, 1.0));
  }
};

std::vector<float> read_choices(ModelRef model) {
  std::vector<float> choices(model.type().choice_count);
  if (!choices.empty()) model.type().choices(model.data(), choices.data());
  return choices;
}

std::vector<Moments> observe_pilots(ModelRef model, std::uint64_t seed) {
  const ModelType& type = model.type();
  check_tables(model);
  const std::vector<Range> bounds = read_bounds(model);
  const std::vector<float> choices = read_choices(model);
  Random<Single> random({stream_key(seed, Purpose::pilot_controls), 0, 0}, {});
  std::vector<Moments> moments(type.observation_size());
  std::vector<float> observation(type.observation_size());
  const auto draw = [&](Range range) {
    float value = 0;
    cem::min(random.uniform(range), range.high).store(&value);
    return value;
  };
  const auto wander = [&](int /*step*/, const float* state, float* control) {
    type.observe(model.data(), state, observation.data());
    for (std::size_t i = 0; i < moments.size(); ++i) moments[i].add(observation[i]);
    if (choices.empty()) {
      for (const Range& range : bounds) *control++ = draw(range);
    } else {
      const auto index = static_cast<int>(draw({0, static_cast<float>(type.choice_count)}));
      *control = choices[index % type.choice_count];
    }
  };

  Simulation simulation{.steps = episode_steps(model),
                        .key = stream_key(seed, Purpose::pilot_episodes)};
  const Controller controller = wander;
  std::vector<float> record(type.record().step(0));
  for (; simulation.episode < pilot_episodes; ++simulation.episode) {
    type.simulate(model.data(), simulation, &controller, record.data());
  }
  return moments;
}

Policy::Input scaling_for(const std::vector<Moments>& moments) {
  Policy::Input input;
  for (const Moments& seen : moments) {
    // Zero often has a meaning, such as "at the goal", so it is kept unless it is far from the
    // data.
    const bool far_from_zero = std::abs(seen.mean) > 3 * seen.stddev();
    const double size =
        far_from_zero && seen.stddev() > 0 ? seen.stddev() : std::hypot(seen.mean, seen.stddev());
    const auto scale = static_cast<float>(1 / size);
    input.offset.push_back(far_from_zero ? static_cast<float>(seen.mean) : 0);
    input.scale.push_back(std::isfinite(scale) ? scale : 1);
  }
  return input;
}

}  // namespace

Policy::Input input_scaling(ModelRef model, std::uint64_t seed) {
  return scaling_for(observe_pilots(model, seed));
}

Policy::Input input_scaling(std::span<const float> observations, std::size_t size) {
  std::vector<Moments> moments(size);
  for (std::size_t i = 0; i < observations.size(); ++i) moments[i % size].add(observations[i]);
  return scaling_for(moments);
}

Policy::Output output_scaling(ModelRef model) {
  if (model.type().choice_count > 0) return {.choices = read_choices(model)};
  Policy::Output output;
  for (const auto [low, high] : read_bounds(model)) {
    output.offset.push_back((low + high) / 2);
    output.scale.push_back((high - low) / 2);
    output.low.push_back(low);
    output.high.push_back(high);
  }
  return output;
}

}  // namespace cem::detail
