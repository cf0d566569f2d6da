#include <cem/mpc.hpp>
#include <iostream>
#include <string>

#include "rover.hpp"

extern "C" bool run() {
  const Rover rover;
  cem::Mpc mpc(rover);
  Rover::State<float> state{};
  for (int step = 0; step < 40; ++step) state = mpc.plan(rover, state).states[1];
  std::cout << state.at.x << ' ' << state.at.y << '\n';

  const char* gpu_source = cem::ModelRef(rover).type().gpu_source;
  const bool same_on_gpu =
      gpu_source == nullptr ||
      std::string(gpu_source).find("s.at.x - " + std::to_string(TARGET)) != std::string::npos;
  return same_on_gpu && std::hypot(state.at.x - TARGET, state.at.y - 1) < 0.1;
}
