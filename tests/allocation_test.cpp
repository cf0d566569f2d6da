// Replaces glibc's allocator, so it is a program of its own.

#include <atomic>

#include "support/models.hpp"
#include "support/new_threads.hpp"
#include "support/planning.hpp"

namespace {
std::atomic<long> allocations;
}

#ifndef __has_feature
#define __has_feature(name) 0  // NOLINT(bugprone-reserved-identifier)
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || \
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
constexpr bool sanitized = true;
#else
constexpr bool sanitized = false;

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_memalign(std::size_t, std::size_t);

void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  ++allocations;
  return __libc_memalign(alignment, size);
}
}
// NOLINTEND(bugprone-reserved-identifier)
#endif

namespace test {
namespace {

SUITE_ON_EVERY_TARGET(Allocation);

TEST_P(Allocation, PlanningNeedsNoMemoryOrThreadAfterSetUp) {
  if (sanitized) GTEST_SKIP() << "a sanitizer owns the allocator";
  struct Case {
    cem::Covariance covariance;
    double tolerance;
    int horizon, calls;
  };
  for (const Case& test :
       {Case{cem::Covariance::diagonal, 0, 5, 10'000}, Case{cem::Covariance::full, 1e-3, 300, 5}}) {
    DoubleIntegrator model;
    auto options = here<cem::MpcOptions>();
    options.covariance = test.covariance;
    options.tolerance = test.tolerance;
    options.horizon = test.horizon;
    options.samples = 64;
    options.threads = 2;
    const long at_start = allocations;
    cem::Mpc mpc(model, options);
    ASSERT_GT(allocations, at_start) << "allocations are not being counted";

    const NewThreads threads;
    const long after_set_up = allocations;
    for (int call = 0; call < test.calls; ++call) {
      model.limit = 1 + static_cast<float>(call % 3);
      mpc.plan(model, {1, 0});
      if (call == 2) mpc.reset();
    }
    EXPECT_EQ(allocations - after_set_up, 0);
    EXPECT_EQ(threads.states(), "");
  }
}

TEST_P(Allocation, NorWithEveryFeatureOn) {
  if (sanitized) GTEST_SKIP() << "a sanitizer owns the allocator";
  for (const cem::Method method : methods) {
    // The world is empty at set-up, but has room.
    Rover model;
    model.gust = 0.01F;
    model.map.reserve(900);
    model.path.reserve(50);
    model.velocity.assign(std::vector{amplifier(1), amplifier(2)});
    auto options = here<cem::MpcOptions>();
    options.method = method;
    options.samples = 64;
    options.threads = 2;
    options.horizon = 10;
    options.knots = 4;
    options.control_spread = {0.3, 0.4};
    options.discount = 0.9;
    options.rollouts = 4;
    options.risk = cem::Risk::cvar;
    options.deadline_ms = 5;
    options.control_period = 0.04;
    options.delay = 0.13;
    options.rate_limit = {3, 4};
    options.batch = 3;
    options.kernel_cache = testing::TempDir() + "a-name-too-long-for-a-small-string";
    cem::Mpc mpc(model, options);
    const std::array<std::uint8_t, 900> cells{9, 255};
    const std::array<cem::Path::Point, 50> points{{{1, 0}, {2, 2}}};
    const std::array<Rover::State<float>, 3> states{};
    const std::array<Rover::Control<float>, 10> controls{};

    const NewThreads threads;
    const long after_set_up = allocations;
    for (int call = 0; call < 100; ++call) {
      model.map.assign(cells.data(), 30, 1 + call % 30);
      model.map.origin_x -= 0.01F;
      model.path.assign(points.data(), 1 + call % 50);
      options.control_spread[0] = 0.2 + 0.001 * call;
      mpc.set_options(options);
      mpc.set_elapsed(0.03 + 0.001 * (call % 20));
      mpc.set_applied_control({0.1F, 0}, 1);
      mpc.add_candidate(controls, 2);
      if (call % 7 == 0) mpc.set_initial_plan(controls);
      ASSERT_NE(mpc.plan_batch(model, states)[2].status, cem::Status::failed);
      mpc.roll_out(model, states[0], controls);
      if (call % 30 == 0) mpc.reset(1);
    }
    EXPECT_EQ(allocations - after_set_up, 0) << name_of(method);
    EXPECT_EQ(threads.states(), "");
  }
}

TEST(Actor, NeedsNoMemoryAfterSetUp) {
  if (sanitized) GTEST_SKIP() << "a sanitizer owns the allocator";
  cem::Policy policy = amplifier(1);
  for (const bool discrete : {false, true}) {
    if (discrete) policy.output = {.choices = {5, 7}};
    cem::Actor actor(policy);
    const long after_set_up = allocations;
    const float control = actor.act(std::array{-2.0F, 0.0F})[0];
    EXPECT_EQ(allocations - after_set_up, 0);
    EXPECT_EQ(control, discrete ? 7 : -2);
  }
}

}  // namespace
}  // namespace test
