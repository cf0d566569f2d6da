#pragma once

// All that a model's header needs. docs/models.md describes what a model may contain.

#include "cem/canvas.hpp"
#include "cem/choices.hpp"
#include "cem/fields.hpp"
#include "cem/grid.hpp"
#include "cem/math.hpp"
#include "cem/mlp.hpp"
#include "cem/path.hpp"
#include "cem/random.hpp"
