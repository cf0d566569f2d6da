#include <cem/cem.hpp>
#include <iostream>
#include <string_view>

#include "rover.hpp"

int main() {
  const Rover rover;
  cem::Mpc mpc(rover);
  Rover::State<float> state{};
  for (int step = 0; step < 40; ++step) state = mpc.plan(rover, state).states[1];
  std::cout << state.at.x << ' ' << state.at.y << '\n';

  const char* gpu_source = cem::ModelRef(rover).type().gpu_source;
  const bool same_on_gpu =
      gpu_source == nullptr ||
      std::string_view(gpu_source).find("s.at.x - 5") != std::string_view::npos;
  return same_on_gpu && std::hypot(state.at.x - 5, state.at.y - 1) < 0.1 ? 0 : 1;
}
