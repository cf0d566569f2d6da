#include <algorithm>
#include <cem/cem.hpp>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <vector>

#include "robot.hpp"

int main() {
  constexpr std::size_t side = 100;
  std::vector<std::uint8_t> cells(side * side);
  Robot robot;
  robot.costmap = cem::Grid(side, side, 0.1F);  // 10 m square, centred on (0, 0)
  robot.path.assign(std::vector<cem::Path::Point>{{-4, 0}, {3, 0}, {3, 4}});

  cem::MpcOptions options;
  options.horizon = 40;
  options.knots = 6;
  options.rate_limit = {1, 3};  // m/s², rad/s²
  cem::Mpc mpc(robot, options);
  const std::vector<Robot::Control<float>> brake{{0, 0}};

  Robot::State<float> state{-4, 0, 0, 0};
  for (int step = 0; step < 300; ++step) {
    if (step == 25) {  // a box appears on the path, at (0, 0)
      for (std::size_t row = 47; row < 53; ++row) std::fill_n(&cells[row * side + 47], 6, 254);
    }
    robot.costmap.assign(cells, side);
    mpc.add_candidate(brake);
    const auto control = mpc.plan(robot, state).control;

    state = robot.step(state, control);  // a real robot sends the control and measures its state
    if (robot.overlap(state, 0) > 0) break;
    if (std::hypot(state.x - 3, state.y - 4) < 0.2F) {
      std::cout << "arrived in " << step + 1 << " steps\n";
      return 0;
    }
  }
  std::cout << "hit the box or stalled at (" << state.x << ", " << state.y << ")\n";
  return 1;
}
