#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "cpu/thread_pool.hpp"

namespace test {
namespace {

using namespace cem::detail;
using namespace std::chrono_literals;

TEST(Threads, EachTaskRunsOnceWhateverItsLoopIsThoughtToCost) {
  ThreadPool pool(5);
  for (int count = 0; count < 300; ++count) {
    LoopCost cost;
    cost.add(1, count % 7 * 1e-6);
    std::vector<int> runs(count);
    pool.for_each(count, cost, [&](int index, int /*thread*/) { ++runs[index]; });
    pool.for_each(count, [&](int index, int /*thread*/) { ++runs[index]; });
    ASSERT_THAT(runs, testing::Each(2));
  }
}

TEST(Threads, NoneWithoutScratchTakesPart) {
  ThreadPool pool(8);
  for (int round = 0; round < 200; ++round) {
    LoopCost all;
    pool.for_each(8, all, [](int /*index*/, int /*thread*/) {});
    LoopCost few(round % 2 == 0 ? 2 : 8);
    std::vector<int> threads(round % 2 == 0 ? 50 : 2);
    pool.for_each(static_cast<int>(threads.size()), few, [&](int index, int thread) {
      threads[index] = thread;
      std::this_thread::yield();
    });
    ASSERT_THAT(threads, testing::Each(testing::Lt(2)));
  }
}

TEST(Threads, ALongLoopWakesEveryWorker) {
  ThreadPool pool(3);
  for (int round = 0; round < 5; ++round) {
    std::this_thread::sleep_for(round * spin_time);
    LoopCost cost;
    std::atomic<int> arrived = 0;
    std::vector<int> runs(pool.size());
    pool.for_each(pool.size(), cost, [&](int /*index*/, int thread) {
      ++runs[thread];
      const auto patience = std::chrono::steady_clock::now() + 1min;
      for (++arrived; arrived < pool.size() && std::chrono::steady_clock::now() < patience;)
        std::this_thread::yield();
    });
    ASSERT_THAT(runs, testing::Each(1));
  }
}

TEST(Threads, AShortLoopStaysOnOneEvenAfterAnInterruption) {
  LoopCost cost;
  EXPECT_EQ(threads_worth(cost.seconds(4), 16), 16);
  cost.add(4, 3e-6);
  EXPECT_EQ(threads_worth(cost.seconds(4), 16), 1);
  cost.add(4, 0.01);
  EXPECT_EQ(threads_worth(cost.seconds(4), 16), 1);
  EXPECT_EQ(threads_worth(cost.seconds(4000), 16), 16);
}

TEST(Threads, OnlyABurstThatWillBeLongWakesThem) {
  Bursts bursts;
  Bursts::Time now;
  const auto burst = [&](int loops) {
    std::vector<bool> woke;
    for (now += 10ms; std::ssize(woke) < loops; bursts.end_loop(now += 40us))
      woke.push_back(bursts.is_worth_waking(now, 40e-6));
    return woke;
  };
  EXPECT_THAT(burst(2), testing::Each(false));
  EXPECT_THAT(burst(5), testing::ElementsAre(false, false, false, true, true));
  EXPECT_THAT(burst(5), testing::Each(true));
}

}  // namespace
}  // namespace test
