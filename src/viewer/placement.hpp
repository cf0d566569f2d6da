#pragma once

#include <optional>
#include <vector>

#include "cem/any_model.hpp"
#include "viewer/scene.hpp"

namespace cem::detail {

/// The marker or the goal of a scene.
using Handle = std::optional<Position> Scene::*;

/// Changes the state so that the model draws the handle as near to `target` as it can, or the
/// fields for a goal that the state does not move. So a model needs no inverse of its drawing.
void place(Handle handle, Position target, AnyModel& model, std::vector<float>& state);

}  // namespace cem::detail
