#include "base/interruption.hpp"
#include "base/require.hpp"
#include "cem/episodes.hpp"
#include "fronts/tally.hpp"
#include "model/checks.hpp"
#include "search/keys.hpp"

namespace cem {

Score run_open_loop(ModelRef model, std::vector<float> controls, const EpisodeOptions& episodes,
                    std::uint64_t seed) {
  using namespace detail;
  const ModelType& type = model.type();
  if (Simulator::behind(model) != nullptr)
    throw InputError("run_open_loop needs a model, not a Simulator");
  check_tables(model);
  check_controls(type, "the plan", controls, limit::floats_per_episode / type.record().step(1));
  clip_controls(model, read_bounds(model), controls);
  Tally tally(type, episodes);
  Simulation simulation{.controls = controls.data(),
                        .steps = static_cast<int>(controls.size()) / type.control_size(),
                        .key = stream_key(seed, Purpose::episodes),
                        .traced = tally.traced()};
  std::vector<float> record(type.record().step(simulation.steps));
  for (; simulation.episode < tally.episodes(); ++simulation.episode) {
    Interruption::point();
    simulation.start = tally.start(simulation.episode);
    type.simulate(model.data(), simulation, nullptr, record.data());
    tally.add(record);
  }
  return tally.score(Backend::cpu);
}

}  // namespace cem
