#pragma once

#include <optional>
#include <vector>

#include "cem/any_model.hpp"
#include "viewer/scene.hpp"

namespace cem::detail {

/// The marker or the goal of a scene.
using Handle = std::optional<Position> Scene::*;

/// Changes the state, or the fields if the state has no say, so that the model draws the handle as
/// near to `target` as it can. So a model needs no inverse of its drawing.
void place(Handle handle, Position target, AnyModel& model, std::vector<float>& state);

}  // namespace cem::detail
