#pragma once

// The options' enumerations. They stand apart so that a model's header can name them.

namespace cem {

enum class Backend { automatic, cpu, cuda };
enum class InstructionSet { automatic, baseline, avx2, avx512 };
enum class Covariance { diagonal, full };
enum class NoiseSchedule { constant, decreasing };
enum class Method { cem, icem, mppi };
enum class Risk { mean, worst, cvar };
/// `leaky_relu` has slope 0.1 below zero.
enum class Activation { leaky_relu, relu, linear, tanh, silu };

}  // namespace cem
