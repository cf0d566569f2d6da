#pragma once

// The whole public API. A model's own header includes only <cem/model.hpp>.

#include "cem/any_model.hpp"
#include "cem/check.hpp"
#include "cem/episodes.hpp"
#include "cem/error.hpp"
#include "cem/load.hpp"
#include "cem/model.hpp"
#include "cem/mpc.hpp"
#include "cem/optimizer.hpp"
#include "cem/options.hpp"
#include "cem/page.hpp"
#include "cem/policy.hpp"
#include "cem/system.hpp"
#include "cem/trainer.hpp"
