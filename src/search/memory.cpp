#include "search/memory.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "base/require.hpp"
#include "search/sampling.hpp"

namespace cem::detail {

void check(const SearchOptions& options, const SearchSpec& spec) {
  require_between("samples", options.samples, 2, limit::samples);
  require_positive("elite_fraction", options.elite_fraction, 1);
  require_between("iterations", options.iterations, 1, limit::iterations);
  require_between("tolerance", options.tolerance, 0, 1);
  require_positive("smoothing", options.smoothing, 1);
  require_between("noise", options.noise, 0, limit::spread);
  require_between("min_spread", options.min_spread, 0, 1);
  require_between(spec.plan.control_size > 0 ? "samples times batch" : "samples times searches",
                  std::int64_t{options.samples} * spec.problems, 2, limit::candidates);
  if (options.covariance == Covariance::full) {
    require_between("the dimension of a full covariance", spec.dimension, 1,
                    limit::full_covariance_dimension);
  }
}

namespace {

// Enough for any use, and within the height of a GPU's grid.
constexpr int most_kept = 4096;

int elite_count(const SearchOptions& options) {
  // 0.29 * 100 is 28.999999999999996.
  return std::max(1, static_cast<int>(options.elite_fraction * options.samples * (1 + 1e-12)));
}

SearchView carve(Carver& carver, const SearchOptions& options, const SearchSpec& spec) {
  const std::size_t coordinates = static_cast<std::size_t>(spec.problems) * spec.dimension;
  SearchView view{};
  view.problems = spec.problems;
  view.dimension = spec.dimension;
  view.samples = options.samples;
  view.elites = elite_count(options);
  view.most_kept = std::min(static_cast<int>(std::ceil(spec.kept_share * view.elites)), most_kept);
  view.most_proposals = spec.proposals;
  view.steps = spec.steps;
  view.plan = spec.plan;
  view.settings = carver.take<SearchSettings>(1);
  view.model = carver.take<std::byte>(spec.pricing.model != nullptr ? spec.pricing.model->size : 0);
  view.inputs = carver.take<float>(spec.inputs);
  view.lower = carver.take<float>(spec.dimension);
  view.upper = carver.take<float>(spec.dimension);
  view.initial_stddev = carver.take<float>(spec.dimension);
  if (spec.coloured) view.colour = carver.take<float>(colour_filter_size);
  view.max_change = carver.take<float>(spec.plan.control_size);
  view.choices = carver.take<float>(spec.plan.choices);
  view.given = carver.take<Given>(spec.problems);
  view.standing = carver.take<Standing>(spec.problems);
  view.mean = carver.take<float>(coordinates);
  view.stddev = carver.take<float>(coordinates);
  view.best = carver.take<float>(coordinates);
  view.proposals = carver.take<float>(coordinates * view.most_proposals);
  view.kept = carver.take<float>(coordinates * view.most_kept);
  if (options.covariance == Covariance::full) {
    view.covariance = carver.take<double>(coordinates * spec.dimension);
    view.factor = carver.take<float>(coordinates * spec.dimension);
  }
  return view;
}

}  // namespace

void TileBuffer::allocate(Engine& engine, int problems, Access access) {
  buffer = engine.allocate(bytes(problems), access);
  host.data = reinterpret_cast<float*>(buffer.host.get());
  device.data = reinterpret_cast<float*>(buffer.device.get());
}

const Tiles& TileBuffer::fetch(Engine& engine) {
  if (!buffer.host) buffer.host = engine.allocate(buffer.bytes, Access::host_too).host;
  host.data = reinterpret_cast<float*>(buffer.host.get());
  engine.download(buffer);
  engine.wait();
  return host;
}

SearchMemory::SearchMemory(Engine& engine, const SearchOptions& options, const SearchSpec& spec) {
  check(options, spec);
  const ModelType* model = spec.pricing.model;
  const std::int64_t noise_rows =
      model != nullptr ? std::int64_t{model->noise_size} * spec.steps : 0;
  require_between("steps times the numbers in Noise", noise_rows, 0, limit::dimension);

  const bool constrained = model != nullptr && model->has_violation;
  // A refit needs the knots, and the numbers that were rounded to a discrete control's choices.
  const int control_rows = spec.steps * spec.plan.control_size;
  const bool own_controls = control_rows > spec.dimension || spec.plan.choices > 0;
  candidates = {spec.dimension, options.samples};
  controls = {own_controls ? control_rows : spec.dimension, options.samples};
  costs = {spec.scenarios, options.samples};
  violations = {constrained ? spec.scenarios : 0, options.samples};
  prices = {constrained ? 2 : 1, options.samples};
  noise = {static_cast<int>(noise_rows), spec.scenarios};
  const std::size_t row_bytes =
      model == nullptr ? row_major(controls.host, spec.problems, 0, 0) * sizeof(float) : 0;
  // An outside simulator may write to the rows, but an optimiser's caller cannot.
  const bool rows_suffice = model == nullptr && spec.plan.control_size == 0;
  Carver counter;
  carve(counter, options, spec);

  // Selection takes about twice the room of the prices.
  engine.require_room(counter.used() + row_bytes + noise.bytes(spec.problems) +
                      3 * prices.bytes(spec.problems) +
                      (rows_suffice ? 0 : candidates.bytes(spec.problems)));
  if (!rows_suffice) candidates.allocate(engine, spec.problems, Access::device_only);
  if (!own_controls) controls = candidates;
  if (model == nullptr) costs.allocate(engine, spec.problems, Access::host_too);
  prices.allocate(engine, spec.problems, Access::device_only);
  noise.allocate(engine, spec.problems, Access::device_only);
  rows = engine.allocate(row_bytes, Access::host_too);
  state = engine.allocate(counter.used(), Access::host_too);

  const auto view = [&](std::shared_ptr<std::byte> Buffer::*memory, Tiles TileBuffer::*side) {
    Carver carver((state.*memory).get());
    SearchView result = carve(carver, options, spec);
    result.candidates = candidates.*side;
    result.controls = controls.*side;
    result.costs = costs.*side;
    result.violations = violations.*side;
    result.prices = prices.*side;
    result.noise = noise.*side;
    result.rows = reinterpret_cast<float*>((rows.*memory).get());
    return result;
  };
  host = view(&Buffer::host, &TileBuffer::host);
  device = view(&Buffer::device, &TileBuffer::device);
}

}  // namespace cem::detail
