#pragma once

namespace cem {

/// `leaky_relu` has slope 0.1 below zero.
enum class Activation { leaky_relu, relu, linear, tanh, silu };

}  // namespace cem
