#include "viewer/replay.hpp"

#include <algorithm>

#include "cem/detail/tiles.hpp"
#include "viewer/numbers.hpp"
#include "viewer/scene.hpp"

namespace cem::detail {
namespace {

constexpr int most_rows = 1000;
constexpr int most_numbers = 250'000;  // in one episode
constexpr int most_plan_steps = 21;
constexpr int elites_shown = 6;

/// 0, stride, 2 stride and so on, and then `last`.
std::vector<int> every(int stride, int last) {
  std::vector<int> steps;
  for (std::int64_t step = 0; step < last; step += stride) steps.push_back(static_cast<int>(step));
  steps.push_back(last);
  return steps;
}

template <class Numbers>
Json optional_array(const std::optional<Numbers>& numbers) {
  return numbers ? shortened_array(*numbers) : Json();
}

/// Paths are most of a page, and need no more digits than a screen can show.
double to_screen_precision(double coordinate, const Scene& scene) {
  const double width = scene.view ? (*scene.view)[1] - (*scene.view)[0] : 0;
  if (!(width > 0)) return shortened(coordinate);
  const double per_unit = std::pow(10, 3 - std::floor(std::log10(width)));
  return std::round(coordinate * per_unit) / per_unit;
}

Json write_shape(const Scene::Shape& shape) {
  constexpr std::array tones{"body", "accent", "goal", "obstacle", "guide"};
  Json item = Json::array({shape.kind, tones.at(static_cast<std::size_t>(shape.tone))});
  for (const double number : shape.numbers) item.push_back(shortened(number));
  return item;
}

Json write_scenery(const Scene& scene) {
  Json items = Json::array();
  for (const Scene::Scenery& item : scene.scenery)
    items.push_back({{"shape", write_shape(item)}, {"shades", item.shades}});
  return items;
}

Json write_frame(const Scene& scene) {
  Json shapes = Json::array();
  for (const Scene::Shape& shape : scene.shapes) shapes.push_back(write_shape(shape));
  return {{"shapes", shapes},
          {"marker", optional_array(scene.marker)},
          {"goal", optional_array(scene.goal)}};
}

Json seconds_per_step(ModelRef model) {
  const ModelType& type = model.type();
  const bool named = std::ranges::find(type.fields, "dt", &Field::name) != type.fields.end();
  const auto dt = static_cast<float>(type.dt(model.data()));
  return named && dt > 0 ? Json(as_written(dt)) : Json();
}

int stride_for(ModelRef model, int steps, int plan_points) {
  const ModelType& type = model.type();
  const Scene scene(model, std::vector<float>(type.state_size()));
  int numbers = type.record().step(1);
  for (const Scene::Shape& shape : scene.shapes)
    numbers += 2 + static_cast<int>(shape.numbers.size());
  numbers +=
      plan_points * (type.state_size() + 3 + elites_shown * (scene.marker ? 2 : type.state_size()));
  const int stride = divide_up(steps, std::clamp(most_numbers / numbers, 1, most_rows));
  // An even stride would show a control that flips at every step as a steady one.
  return stride % 2 == 0 ? stride + 1 : stride;
}

}  // namespace

ReplayWriter::ReplayWriter(ModelRef model, int steps, const PlanSchedule& schedule)
    : model_(model),
      schedule_(schedule),
      offsets_(every(schedule.horizon / most_plan_steps + 1, schedule.horizon)),
      stride_(
          stride_for(model, steps, schedule.horizon > 0 ? static_cast<int>(offsets_.size()) : 0)) {}

void ReplayWriter::add_plan(int step, const AnyPlan& plan, AnyMpc& planner) {
  const int first_row = divide_up(step, stride_);
  const int end_row = divide_up(step + schedule_.period, stride_);
  if (first_row == end_row) return;
  const std::ptrdiff_t size = model_.type().state_size();
  const auto thinned = [&](const States& states) {
    States kept;
    for (const int offset : offsets_)
      kept.insert(kept.end(), states.begin() + offset * size, states.begin() + (offset + 1) * size);
    return kept;
  };
  std::vector<States> paths{thinned(plan.states)};
  for (const States& elite : planner.elite_states(elites_shown)) paths.push_back(thinned(elite));
  plans_.resize(first_row);
  for (int row = first_row; row < end_row; ++row) plans_.push_back({row * stride_ - step, paths});
}

Json ReplayWriter::write(const Episode& episode) const {
  const ModelType& type = model_.type();
  const std::vector<int> steps = every(stride_, episode.steps());
  std::vector<double> start(type.state_size());
  std::ranges::transform(episode.state(0), start.begin(), as_written);
  const Scene first(model_, episode.state(0), Scene::Extent::with_scenery);
  Json replay{{"index", episode.index()},
              {"dt", seconds_per_step(model_)},
              {"cost", shortened(episode.cost())},
              {"final_cost", shortened(episode.final_cost())},
              {"violation", shortened(episode.violation())},
              {"success", type.has_success ? Json(episode.success()) : Json()},
              {"steps", steps},
              {"start", start},
              {"controls", Json::array()},
              {"terms", Json::array()},
              {"frames", nullptr},
              {"plans", nullptr},
              {"scenery", write_scenery(first)},
              {"view", optional_array(first.view)}};
  for (const int step : steps) {
    replay["states"].push_back(shortened_array(episode.state(step)));
    if (type.draw != nullptr)
      replay["frames"].push_back(write_frame(Scene(model_, episode.state(step))));
    if (step == episode.steps()) break;
    replay["controls"].push_back(shortened_array(episode.control(step)));
    replay["terms"].push_back(type.term_names.empty()
                                  ? shortened_array(std::array{episode.cost(step)})
                                  : shortened_array(episode.terms(step)));
    if (!plans_.empty()) replay["plans"].push_back(write_plan(step / stride_));
  }
  return replay;
}

Json ReplayWriter::write_plan(std::size_t row) const {
  Json plan{{"offsets", Json::array()}, {"plan", write_path({}, false)}, {"elites", Json::array()}};
  // There is no plan from a state that is not finite.
  if (row >= plans_.size() || plans_[row].paths.empty()) return plan;
  const auto& [age, paths] = plans_[row];
  for (const int offset : offsets_)
    plan["offsets"].push_back(shortened(schedule_.delay + offset * schedule_.planners_step - age));
  plan["plan"] = write_path(paths.front(), false);
  for (const States& elite : std::span(paths).subspan(1))
    plan["elites"].push_back(write_path(elite, true));
  return plan;
}

Json ReplayWriter::write_path(const States& states, bool is_elite) const {
  const std::size_t size = model_.type().state_size();
  Json path{{"points", nullptr}, {"states", Json::array()}};
  for (std::size_t first = 0; first < states.size(); first += size) {
    const auto state = std::span(states).subspan(first, size);
    path["states"].push_back(shortened_array(state));
    const Scene scene(model_, state);
    if (!scene.marker) continue;
    for (const double coordinate : *scene.marker)
      path["points"].push_back(to_screen_precision(coordinate, scene));
  }
  if (is_elite && !path["points"].is_null()) path["states"] = nullptr;
  return path;
}

}  // namespace cem::detail
