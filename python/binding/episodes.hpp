#pragma once

#include "binding/common.hpp"
#include "cem/episodes.hpp"

namespace cem::python {

Record record_of(const Score& score);

}  // namespace cem::python
