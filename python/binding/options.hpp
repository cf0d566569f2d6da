#pragma once

// Options as keywords. These exist for ComputeOptions and for the options of the three fronts.

#include "binding/common.hpp"

namespace cem::python {

/// Throws for an unknown name or a value of the wrong type. The engine checks the ranges.
template <class Options>
Options with_keywords(Options options, const Record& keywords);

template <class Options>
Record as_keywords(Options options);

}  // namespace cem::python
