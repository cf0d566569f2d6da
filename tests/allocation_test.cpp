// Replaces glibc's allocator, so it is a program of its own.

#include <atomic>
#include <filesystem>

#include "support/models.hpp"
#include "support/targets.hpp"

namespace {
std::atomic<long> allocations;
}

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

namespace test {
namespace {

SUITE_ON_EVERY_TARGET(Allocation);

auto thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST_P(Allocation, PlanningNeedsNoMemoryOrThreadAfterSetUp) {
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

    const auto threads = thread_count();
    const long after_set_up = allocations;
    for (int call = 0; call < test.calls; ++call) {
      model.limit = 1 + static_cast<float>(call % 3);
      mpc.plan(model, {1, 0});
      if (call == 2) mpc.reset();
    }
    EXPECT_EQ(allocations - after_set_up, 0);
    EXPECT_EQ(thread_count(), threads);
  }
}

}  // namespace
}  // namespace test
