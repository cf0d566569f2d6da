#include <cem/cem.hpp>
#include <cmath>
#include <iostream>

#include "cart.hpp"

int main() {
  const Cart cart{.goal = 2};
  for (const cem::Finding& finding : cem::check(cart)) std::cout << finding.message << '\n';

  cem::Mpc mpc(cart);
  Cart::State<float> state{0, 0};
  for (int step = 0; step < 100; ++step) state = cart.step(state, mpc.plan(cart, state).control);

  std::cout << "parked at " << state.x << '\n';
  return std::abs(state.x - cart.goal) < 0.1 ? 0 : 1;
}
