// What could wear out in a month at 1 kHz: memory, clocks and counters.

#include <malloc.h>

#include <cmath>
#include <random>

#include "cem/tasks/diffdrive.hpp"
#include "support/planning.hpp"

namespace test {
namespace {

std::size_t heap_in_use() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

cem::MpcOptions tiny(cem::Method method) {
  cem::MpcOptions options;
  options.backend = cem::Backend::cpu;
  options.threads = 1;
  options.method = method;
  options.samples = 32;
  options.horizon = 3;
  options.iterations = 1;
  return options;
}

template <class Model>
bool is_sound(const cem::Plan<Model>& plan) {
  return plan.status != cem::Status::failed && plan.invalid == 0 &&
         std::ranges::all_of(numbers(plan), [](float number) { return std::isfinite(number); });
}

class Soak : public testing::Test {
 protected:
  void SetUp() override {
    if (heap_in_use() == 0) GTEST_SKIP() << "a sanitizer has replaced the heap that this measures";
  }

  /// The heap holds freed blocks back, so it varies a little. One byte a call would be more.
  template <class Call>
  static void repeat_without_growth(int calls, const Call& call) {
    std::size_t warm = 0;
    for (int index = 0; index < calls; ++index) {
      if (index == calls / 10) warm = heap_in_use();
      ASSERT_TRUE(call(index)) << "call " << index;
    }
    EXPECT_LT(heap_in_use(), warm + 50'000);
  }

  float uniform(float low, float high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  int whole(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }

  /// In new storage, of a new size.
  cem::Grid any_map() {
    cem::Grid map(whole(1, 30), whole(1, 30), uniform(0.1F, 1));
    map.origin_x = uniform(-5, 0);
    map.origin_y = uniform(-5, 0);
    map.set(0, 0, uniform(0, 300));
    return map;
  }

 private:
  std::mt19937 random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
};

TEST_F(Soak, AMillionCallsWithChangingGoalsMapsAndBounds) {
  cem::tasks::DiffDrive robot;
  auto options = tiny(cem::Method::icem);
  options.delay = 0.03;
  options.rate_limit = {5};
  cem::Mpc mpc(robot, options);
  cem::tasks::DiffDrive::State<float> state{};
  repeat_without_growth(1'000'000, [&](int call) {
    robot.goal_x = uniform(-4, 4);
    robot.goal_y = uniform(-4, 4);
    robot.max_speed = uniform(0, 2);
    if (call % 20 == 0) robot.map = any_map();
    if (call % 1000 == 0) {
      options.samples = whole(8, 32);
      options.horizon = whole(2, 4);
      mpc.set_options(options);
    }
    mpc.set_elapsed(uniform(0.005F, 0.04F));
    const auto& plan = mpc.plan(robot, state);
    state = plan.states[1];
    return is_sound(plan) && std::abs(plan.control.speed) <= robot.max_speed;
  });
}

TEST_F(Soak, ChangingPathsNetworksAndEnsembles) {
  Rover rover = plain_rover();
  cem::Mpc mpc(rover, [] {
    auto options = tiny(cem::Method::mppi);
    options.rollouts = 1;
    return options;
  }());
  repeat_without_growth(100'000, [&](int call) {
    if (call % 10 == 0) {
      std::vector<cem::Path::Point> points(whole(1, 40));
      for (cem::Path::Point& point : points) point = {uniform(-5, 5), uniform(-5, 5)};
      rover.path.assign(points);
      rover.path.closed = whole(0, 1) == 1;
      rover.map = any_map();
    }
    if (call % 100 == 0) rover.velocity.assign(std::vector(whole(1, 3), amplifier(uniform(-2, 2))));
    return is_sound(mpc.plan(rover, {uniform(-5, 5), uniform(-5, 5), 0}));
  });
}

TEST(Month, PendingControlsStillCountExactlyPastFourBillionSteps) {
  const Slider model{.dt = 0.001F, .goal = 0.01F};
  auto options = tiny(cem::Method::cem);
  options.delay = 0.0025;
  cem::Mpc mpc(model, options);
  mpc.plan(model, {0});
  for (int leap = 0; leap < 5; ++leap) {
    mpc.set_elapsed(1e6);
    mpc.plan(model, {0});
  }
  for (const float control : {1.0F, -0.5F, 0.25F}) {
    mpc.plan(model, {0});
    mpc.set_applied_control({control});
  }
  // The first control has half a step left. A clock in floats would tick in half seconds by now.
  EXPECT_NEAR(mpc.plan(model, {0}).states[0].x, 0.001 * (0.5 - 0.5 + 0.25), 1e-8);
}

TEST(Month, AnOptimizerOutlivesItsCountOfIterations) {
  cem::OptimizerOptions options;
  options.noise = 0.1;
  cem::Optimizer optimizer({0}, {1}, options);
  cem::Optimizer::Snapshot old = optimizer.snapshot();
  old.iterations = 1'000'000'000;
  optimizer.restore(old);
  for (int iteration = 0; iteration < 10; ++iteration) {
    std::vector<double> costs;
    for (const float x : optimizer.ask()) costs.push_back(std::abs(x - 1));
    optimizer.tell(costs);
    optimizer.restore(optimizer.snapshot());
  }
  EXPECT_TRUE(optimizer.done());
  EXPECT_NEAR(optimizer.mean()[0], 1, 0.01);
}

}  // namespace
}  // namespace test
