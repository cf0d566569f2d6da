#pragma once

#include "cem/options/mpc.hpp"
#include "cem/options/optimizer.hpp"
#include "cem/options/trainer.hpp"
