#pragma once

#include "binding/common.hpp"
#include "cem/simulator.hpp"

namespace cem::python {

/// Calls `price(batch)` in Python, and takes the GIL for that. The batch is of no use afterwards.
void price_in_python(nb::handle price, const PlanBatch& batch);

}  // namespace cem::python
