#include "cem/check.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>

#include "base/require.hpp"
#include "cem/episodes.hpp"
#include "cem/system.hpp"
#include "cem/trainer.hpp"
#include "model/checks.hpp"
#include "search/keys.hpp"
#include "training/setup.hpp"

namespace cem {
namespace {

using namespace detail;
using Numbers = std::span<const float>;
using Names = std::vector<std::string>;
using Kind = Finding::Kind;

constexpr int episode_count = 32;
constexpr int steps_by_default = 100;
constexpr int most_steps = 1000;

std::string listed(const Names& names, Numbers values) {
  Names items;
  for (std::size_t i = 0; i < names.size(); ++i) items.push_back(concat(names[i], "=", values[i]));
  return join(items, " ");
}

std::optional<std::string> first_not_finite(const char* kind, const Names& names, Numbers values) {
  const auto bad = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
  if (bad == values.end()) return {};
  return concat(kind, " '", names[bad - values.begin()], "' is ", std::isnan(*bad) ? NAN : *bad);
}

/// Rounding grows with each step, so only the first few are compared, with room to spare.
bool begin_alike(const Episode& a, const Episode& b) {
  constexpr int compared_steps = 3;
  const auto close = [](float x, float y) { return std::abs(x - y) <= 1e-3 * (1 + std::abs(x)); };
  for (int step = 0; step < std::min({a.steps(), b.steps(), compared_steps}); ++step) {
    if (!std::ranges::equal(a.state(step + 1), b.state(step + 1), close) ||
        !close(a.cost(step), b.cost(step)))
      return false;
  }
  return true;
}

class Inspection {
 public:
  /// Throws InputError if the model cannot run at all.
  explicit Inspection(ModelRef model)
      : model_(model),
        type_(model.type()),
        bounds_(read_bounds(model)),
        steps_(type_.steps != nullptr ? std::min(episode_steps(model), most_steps)
                                      : steps_by_default) {
    check_tables(model);
    require_positive("dt", type_.dt(model.data()), limit::seconds);
    for (int index = 0; index < episode_count; ++index) {
      std::vector<float> controls(static_cast<std::size_t>(steps_) * type_.control_size());
      for (int control = 0; control < type_.control_size(); ++control) redraw(control, controls);
      episodes_.push_back(run(index, controls));
      plans_.push_back(std::move(controls));
    }
  }

  std::vector<Finding> findings() {
    // The other checks mean nothing once numbers are NaN.
    for (const Episode& episode : episodes_) {
      if (const auto message = not_finite(episode)) return {{Kind::not_finite, *message}};
    }
    std::vector<Finding> found;
    if (type_.has_start && !type_.has_randomize && type_.noise_size == 0 && start_is_constant()) {
      found.push_back({Kind::constant_start,
                       concat("start always gives ", state_of(episodes_[0], 0),
                              ", so a policy learns that one case; draw it from `random`")});
    }
    for (int control = 0; control < type_.control_size(); ++control) {
      if (bounds_[control].low == bounds_[control].high || moves_the_state(control)) continue;
      found.push_back({Kind::idle_control, concat("control '", type_.control_names[control],
                                                  "' never changes the state")});
    }
    if (type_.has_start && type_.steps != nullptr) compare_back_ends(found);
    return found;
  }

 private:
  void redraw(int control, std::vector<float>& controls) {
    std::uniform_real_distribution<float> within(bounds_[control].low, bounds_[control].high);
    for (std::size_t i = control; i < controls.size(); i += bounds_.size())
      controls[i] = within(random_);
    clip_controls(model_, bounds_, controls);
  }

  /// On the host, with the start and the noise that `evaluate` gives that episode.
  [[nodiscard]] Episode run(int index, const std::vector<float>& controls) const {
    const Simulation simulation{.controls = controls.data(),
                                .steps = static_cast<int>(controls.size() / bounds_.size()),
                                .key = stream_key(0, Purpose::episodes),
                                .episode = index,
                                .traced = true};
    std::vector<float> record(type_.record().step(simulation.steps));
    type_.simulate(model_.data(), simulation, nullptr, record.data());
    return {index, type_.record(), record};
  }

  [[nodiscard]] std::string state_of(const Episode& episode, int step) const {
    return listed(type_.state_names, episode.state(step));
  }

  [[nodiscard]] std::optional<std::string> not_finite(const Episode& episode) const {
    if (const auto bad = first_not_finite("state", type_.state_names, episode.state(0)))
      return concat(*bad, " at the start");
    std::vector<float> observation(type_.observation_size());
    for (int step = 0; step < episode.steps(); ++step) {
      type_.observe(model_.data(), episode.state(step).data(), observation.data());
      auto bad = first_not_finite("observation", type_.observation_names, observation);
      if (!bad)
        bad = first_not_finite("the next state's", type_.state_names, episode.state(step + 1));
      if (!bad) bad = first_not_finite("cost term", type_.term_names, episode.terms(step));
      if (!bad) bad = first_not_finite("the", {"cost"}, std::array{episode.cost(step)});
      if (bad) {
        return concat(*bad, " at step ", step, ", with ", state_of(episode, step), " and ",
                      listed(type_.control_names, episode.control(step)));
      }
    }
    if (const auto bad =
            first_not_finite("the episode's", {"final_cost", "violation", "cost"},
                             std::array{episode.final_cost(), episode.violation(), episode.cost()}))
      return concat(*bad, ", ending with ", state_of(episode, episode.steps()));
    return {};
  }

  [[nodiscard]] bool start_is_constant() const {
    return std::ranges::all_of(episodes_, [&](const Episode& episode) {
      return std::ranges::equal(episode.state(0), episodes_[0].state(0));
    });
  }

  bool moves_the_state(int control) {
    for (const Episode& episode : episodes_) {
      std::vector<float> controls = plans_[episode.index()];
      redraw(control, controls);
      const Episode other = run(episode.index(), controls);
      for (int step = 1; step <= episode.steps(); ++step) {
        if (!std::ranges::equal(episode.state(step), other.state(step))) return true;
      }
    }
    return false;
  }

  void compare_back_ends(std::vector<Finding>& found) const {
    const auto compare = [&](const std::string& name, const ComputeOptions& compute) {
      try {
        // A lone episode may differ because it rounds to the other side of a threshold.
        if (const int count = differing_episodes(compute); count > episode_count / 4) {
          found.push_back(
              {Kind::disagreement,
               concat(name, " and the host's own simulation differ within three steps in ", count,
                      " of ", episode_count, " episodes")});
        }
      } catch (const Error& error) {
        found.push_back({Kind::disagreement, concat(name, " fails: ", error.what())});
      }
    };
    for (const auto set :
         {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
      if (set <= widest_instruction_set())
        compare(concat("instruction set ", name_of(set)), {Backend::cpu, set});
    }
    if (gpu_status().available) compare("the GPU", {Backend::cuda});
  }

  [[nodiscard]] int differing_episodes(const ComputeOptions& compute) const {
    // Its weights are not zero, so that the terms which a control multiplies are compared too.
    Policy untrained = blank_policy(model_, train_defaults(model_));
    float angle = 0;
    for (Policy::Layer& layer : untrained.layers) {
      for (std::vector<float>& row : layer.weight)
        std::ranges::generate(row, [&] { return 0.3F * std::sin(++angle); });
      std::ranges::generate(layer.bias, [&] { return 0.3F * std::sin(++angle); });
    }

    int count = 0;
    const auto replay = [&](const Episode& episode) {
      std::vector<float> controls;
      for (int step = 0; step < episode.steps(); ++step)
        controls.insert(controls.end(), episode.control(step).begin(), episode.control(step).end());
      if (!controls.empty() && !begin_alike(run(episode.index(), controls), episode)) ++count;
    };
    evaluate(model_, untrained, {episode_count, {}, replay}, compute);
    return count;
  }

  ModelRef model_;
  const ModelType& type_;
  std::vector<Range> bounds_;
  int steps_;
  std::mt19937 random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): findings must repeat
  std::vector<std::vector<float>> plans_;
  std::vector<Episode> episodes_;
};

}  // namespace

std::vector<Finding> check(ModelRef model) {
  try {
    return Inspection(model).findings();
  } catch (const InputError& error) {
    return {{Kind::bad_field, error.what()}};
  }
}

}  // namespace cem
