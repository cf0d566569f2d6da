#include "fronts/policy_runner.hpp"

#include <algorithm>
#include <tuple>

#include "base/interruption.hpp"
#include "base/require.hpp"
#include "fronts/make_engine.hpp"
#include "fronts/tally.hpp"
#include "model/checks.hpp"
#include "search/keys.hpp"

namespace cem {
namespace detail {

// Bounds the memory for any number of episodes, and still fills a GPU.
constexpr int floats_per_batch = 1 << 21;
// Lets a CPU be interrupted between batches, and still fills its cores.
constexpr int cpu_steps_per_batch = 1 << 24;
constexpr int fewest_cpu_episodes = 4096;

PolicyRunner::PolicyRunner(Engine& engine, ModelRef model, const PackedPolicy& policy,
                           EpisodeOptions episodes)
    : engine_(engine), type_(model.type()), model_(engine, type_), episodes_(std::move(episodes)) {
  const Tally tally(type_, episodes_);
  check_tables(model);
  job_.steps = episode_steps(model);
  job_.traced = tally.traced();
  const int rows = type_.record().step(job_.traced ? job_.steps : 0);
  int batch = std::min(tally.episodes(), std::max(floats_per_batch / rows, tile_size));
  if (engine.backend() == Backend::cpu)
    batch = std::min(batch, std::max(cpu_steps_per_batch / job_.steps, fewest_cpu_episodes));
  records_ = {rows, batch};
  records_.allocate(engine, 1, Access::host_too);
  starts_ = {type_.state_size(), batch};
  if (!episodes_.starts.empty()) starts_.allocate(engine, 1, Access::host_too);
  job_.starts = starts_.device;
  job_.records = records_.device;

  const auto carve = [&](Carver carver) {
    return std::tuple{carver.take<std::byte>(type_.size), carver.take<float>(policy.scaling.size()),
                      carver.take<float>(policy.network.weight_count()), carver.used()};
  };
  inputs_ = engine.allocate(std::get<std::size_t>(carve(Carver())), Access::host_too);
  std::tie(job_.model, job_.scaling, job_.weights, std::ignore) =
      carve(Carver(inputs_.device.get()));
  const auto [bytes, scaling, weights, size] = carve(Carver(inputs_.host.get()));
  model_.update(model, bytes);
  std::ranges::copy(policy.scaling, scaling);
  weights_ = weights;

  kernel_ = engine.make_episode_kernel(type_, policy.network);
}

PolicyScore PolicyRunner::run(std::span<const float> weights, std::uint64_t key) {
  std::ranges::copy(weights, weights_);
  engine_.upload(inputs_);
  job_.key = key;

  Tally tally(type_, episodes_);
  double violation = 0;
  std::vector<float> record(records_.host.rows);
  for (int first = 0; first < tally.episodes(); first += job_.episodes) {
    Interruption::point();
    job_.first_episode = first;
    job_.episodes = std::min(records_.host.members, tally.episodes() - first);
    if (!episodes_.starts.empty()) {
      for (int i = 0; i < job_.episodes; ++i) {
        for (int row = 0; row < starts_.host.rows; ++row)
          starts_.host.at(0, i, row) = tally.start(first + i)[row];
      }
      engine_.upload(starts_.buffer);
    }
    kernel_(job_);
    engine_.download(records_.buffer);
    engine_.wait();
    for (int i = 0; i < job_.episodes; ++i) {
      for (int row = 0; row < records_.host.rows; ++row) record[row] = records_.host.at(0, i, row);
      tally.add(record);
      violation += record[RecordLayout::violation];
    }
  }
  return {tally.score(engine_.backend()),
          type_.has_violation ? std::optional(violation / tally.episodes()) : std::nullopt};
}

}  // namespace detail

Score evaluate(ModelRef model, const Policy& policy, const EpisodeOptions& episodes,
               const ComputeOptions& compute) {
  using namespace detail;
  const PackedPolicy packed = pack(fit_to(model, policy));
  const auto engine = make_engine(compute);
  return PolicyRunner(*engine, model, packed, episodes)
      .run(packed.weights, stream_key(compute.seed, Purpose::episodes));
}

}  // namespace cem
