#include "viewer/placement.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/require.hpp"

namespace cem::detail {
namespace {

using Values = std::vector<double>;
/// Applies the values, and returns how far the handle then is from its target.
using Miss = std::function<Position(const Values&)>;

double length(const Position& vector) { return std::hypot(vector[0], vector[1]); }

std::vector<Position> slopes_at(const Values& values, const Miss& miss) {
  const Position here = miss(values);
  std::vector<Position> slopes;
  for (std::size_t i = 0; i < values.size(); ++i) {
    Values nudged = values;
    const double nudge = 1e-3 * std::max(1.0, std::abs(values[i]));
    nudged[i] += nudge;
    const Position there = miss(nudged);
    slopes.push_back({(there[0] - here[0]) / nudge, (there[1] - here[1]) / nudge});
  }
  return slopes;
}

/// Levenberg-Marquardt with the smallest change at each step, so values that do not move the handle
/// stay as they are. Returns false if none does.
bool close_in(Values values, const Miss& miss) {
  double damping = 1e-3;
  bool movable = false;
  for (int round = 0; round < 100; ++round) {
    const std::vector<Position> slopes = slopes_at(values, miss);
    double xx = 0, xy = 0, yy = 0;
    for (const auto [x, y] : slopes) {
      xx += x * x;
      xy += x * y;
      yy += y * y;
    }
    if (!(xx + yy > 0)) break;
    movable = true;
    const double ridge = damping * (xx + yy);
    const double determinant = (xx + ridge) * (yy + ridge) - xy * xy;
    const Position now = miss(values);
    const Position pull{((yy + ridge) * now[0] - xy * now[1]) / determinant,
                        ((xx + ridge) * now[1] - xy * now[0]) / determinant};
    Values next = values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      next[i] = std::clamp(next[i] - slopes[i][0] * pull[0] - slopes[i][1] * pull[1],
                           -limit::magnitude, limit::magnitude);
    }
    const bool closer = length(miss(next)) < length(now);
    if (closer) values = next;
    damping = std::clamp(closer ? damping / 4 : damping * 4, 1e-9, 1e9);
  }
  miss(values);
  return movable;
}

}  // namespace

void place(Handle handle, Position target, AnyModel& model, std::vector<float>& state) {
  const auto miss = [&]() -> Position {
    const std::optional<Position> drawn = Scene(model, state).*handle;
    if (!drawn) throw InputError("this model's drawing has no such point to place");
    return {(*drawn)[0] - target[0], (*drawn)[1] - target[1]};
  };
  const bool moved = close_in({state.begin(), state.end()}, [&](const Values& values) {
    state.assign(values.begin(), values.end());
    return miss();
  });
  if (moved || handle == &Scene::marker) return;

  std::vector<std::string> names;
  Values fields;
  const auto current = model.fields();
  for (std::size_t i = 0; i < current.size(); ++i) {
    if (ModelRef(model).type().fields[i].whole || !(std::abs(current[i].second) < limit::magnitude))
      continue;
    names.push_back(current[i].first);
    fields.push_back(current[i].second);
  }
  close_in(fields, [&](const Values& values) {
    for (std::size_t i = 0; i < names.size(); ++i) model.set(names[i], values[i]);
    return miss();
  });
}

}  // namespace cem::detail
