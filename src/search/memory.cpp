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

TileBuffer::TileBuffer(Engine& engine, int problems, int rows, int members, Access access)
    : host{nullptr, rows, members}, device(host) {
  buffer = engine.allocate(problems * host.floats_per_problem() * sizeof(float), access);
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

  const Access access = model != nullptr ? Access::device_only : Access::host_too;
  candidates = {engine, spec.problems, spec.dimension, options.samples, Access::device_only};
  costs = {engine, spec.problems, spec.scenarios, options.samples, access};
  const bool constrained = model != nullptr && model->has_violation;
  violations = {engine, spec.problems, constrained ? spec.scenarios : 0, options.samples, access};
  prices = {engine, spec.problems, constrained ? 2 : 1, options.samples, Access::device_only};
  noise = {engine, spec.problems, static_cast<int>(noise_rows), spec.scenarios,
           Access::device_only};
  // A refit needs the knots, and the numbers that were rounded to a discrete control's choices.
  const int control_rows = spec.steps * spec.plan.control_size;
  controls =
      control_rows > spec.dimension || spec.plan.choices > 0
          ? TileBuffer(engine, spec.problems, control_rows, options.samples, Access::device_only)
          : candidates;

  if (model == nullptr)
    rows = engine.allocate(row_major(controls.device, spec.problems, 0, 0) * sizeof(float), access);

  Carver counter;
  carve(counter, options, spec);
  state = engine.allocate(counter.used(), Access::host_too);

  const auto view = [&](std::byte* base, Tiles TileBuffer::*side) {
    Carver carver(base);
    SearchView result = carve(carver, options, spec);
    result.candidates = candidates.*side;
    result.controls = controls.*side;
    result.costs = costs.*side;
    result.violations = violations.*side;
    result.prices = prices.*side;
    result.noise = noise.*side;
    return result;
  };
  host = view(state.host.get(), &TileBuffer::host);
  device = view(state.device.get(), &TileBuffer::device);
}

}  // namespace cem::detail
