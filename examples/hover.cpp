#include <cem/cem.hpp>
#include <cmath>
#include <iostream>

#include "rocket.hpp"

int main() {
  const Rocket rocket;

  cem::Mpc mpc(rocket);
  Rocket::State<float> planned{0, 0};
  for (int step = 0; step < rocket.steps; ++step) {
    planned = rocket.step(planned, mpc.plan(rocket, planned).control);
  }

  cem::Page page(rocket, "A rocket learns to hover");
  const cem::Policy policy = page.train(cem::train_defaults(rocket)).policy;
  page.save("hover.html");
  Rocket::State<float> trained{0, 0};
  for (int step = 0; step < rocket.steps; ++step) {
    trained = rocket.step(trained, {policy.act(std::array{trained.height, trained.speed})[0]});
  }

  std::cout << "height by MPC " << planned.height << ", by a policy " << trained.height << '\n';
  return std::abs(planned.height - 10) < 0.2 && std::abs(trained.height - 10) < 0.2 ? 0 : 1;
}
