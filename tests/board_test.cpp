// What lets a planner share a board: its threads, its stream and its uploads.

#include <chrono>
#include <thread>

#include "fronts/make_engine.hpp"
#include "search/model_image.hpp"
#include "support/new_threads.hpp"
#include "support/planning.hpp"

namespace test {
namespace {

using namespace cem::detail;

PLANNING_SUITE(Board);

TEST_P(Board, ThereAreAsManyThreadsAsAskedForAndIdleOnesSleep) {
  if (on_gpu()) GTEST_SKIP() << "the driver has threads of its own";
  const NewThreads workers;
  auto settings = options(5);
  settings.threads = 4;
  cem::Mpc mpc(Slider{}, settings);
  mpc.plan({}, {0});
  EXPECT_EQ(workers.states().size(), 3);
  const auto awake = [&] { return std::ranges::count(workers.states(), 'R'); };
  for (int tries = 0; tries < 2000 && awake() > 0; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_EQ(awake(), 0);
}

TEST_P(Board, GpuWorkGoesOnTheCallersStream) {
  if (!on_gpu()) GTEST_SKIP() << "only a GPU has streams";
  auto settings = options(5, 2);
  const auto expected = numbers(cem::Mpc(Slider{}, settings).plan({}, {1}));
  // cudaStreamLegacy, which cannot be captured.
  settings.cuda_stream = reinterpret_cast<void*>(1);  // NOLINT(performance-no-int-to-ptr)
  EXPECT_EQ(numbers(cem::Mpc(Slider{}, settings).plan({}, {1})), expected);

  std::vector<void*> streams;
  const cem::Simulator simulator(
      {{0, 1}}, [&](const cem::PlanBatch& batch) { streams.push_back(batch.stream); });
  cem::AnyMpc(simulator, settings).plan(simulator, {});
  EXPECT_EQ(streams, std::vector(3, settings.cuda_stream));
}

/// Passes on what a ModelImage needs, and notes the size of each upload.
struct CountingEngine : Engine {
  Buffer allocate(std::size_t bytes, Access access) override {
    ++allocations;
    return real->allocate(bytes, access);
  }
  void upload(const Buffer& buffer) override { uploads.push_back(buffer.bytes); }

  [[nodiscard]] cem::Backend backend() const override { return real->backend(); }
  [[nodiscard]] void* stream() const override { return nullptr; }
  void download(const Buffer& /*buffer*/) override {}
  void wait() override {}
  int host_threads(int /*count*/) override { return 1; }
  void on_host(int /*count*/, HostTask /*task*/) override {}
  Work record(Work work) override { return work; }
  std::unique_ptr<Stages> make_stages(const SearchView& /*search*/,
                                      const Pricing& /*pricing*/) override {
    return nullptr;
  }
  EpisodeKernel make_episode_kernel(const ModelType& /*model*/,
                                    const NetworkShape& /*network*/) override {
    return {};
  }

  std::unique_ptr<Engine> real = make_engine({.backend = cem::Backend::cpu, .threads = 1});
  int allocations = 0;
  std::vector<std::size_t> uploads;
};

TEST(Uploads, OnlyTheContentsOfAChangedTableAreSent) {
  Rover model = plain_rover();
  CountingEngine engine;
  ModelImage image(engine, cem::ModelRef(model).type());
  std::vector<std::byte> on_device(sizeof model);
  image.update(model, on_device.data());
  EXPECT_EQ(std::exchange(engine.uploads, {}).size(), 3U);

  model.map.origin_x = 3;
  image.update(Rover(model), on_device.data());
  EXPECT_THAT(engine.uploads, testing::IsEmpty());
  model.map.assign(std::vector<float>(6), 3);
  image.update(model, on_device.data());
  EXPECT_THAT(engine.uploads, testing::ElementsAre(6 * sizeof(float)));
  EXPECT_EQ(engine.allocations, 3);
}

}  // namespace
}  // namespace test
