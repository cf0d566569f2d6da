// Fails each of a job's calls to CUDA in turn.

#include <optional>
#include <thread>

#include "emulator/device.hpp"
#include "support/models.hpp"
#include "support/planning.hpp"

namespace test {
namespace {

using emulator::Fault;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class Options>
Options small() {
  Options options;
  options.backend = cem::Backend::cuda;
  options.threads = 1;
  options.samples = 8;
  options.iterations = 2;
  return options;
}

cem::MpcOptions small_plans() {
  auto options = small<cem::MpcOptions>();
  options.horizon = 3;
  options.rollouts = 2;
  return options;
}

cem::TrainerOptions small_training() {
  auto options = small<cem::TrainerOptions>();
  options.hidden = {};
  options.searches = options.scenarios = options.validation_episodes = 2;
  options.exploring_iterations = 1;
  return options;
}

/// The map and the path both outgrow their room.
Rover larger_rover() {
  Rover rover = plain_rover();
  rover.map = cem::Grid(30, 30, 0.5F);
  rover.path.assign(std::vector<cem::Path::Point>{{0, 0}, {0, 1}, {3, 3}, {4, 0}});
  return rover;
}

class CudaFailure : public testing::TestWithParam<Fault> {
 protected:
  /// `use` may be repeated. It is, after a failure that has left the object standing.
  template <class Make, class Use>
  static void fail_each_call(const Make& make, const Use& use) {
    const bool fatal = GetParam() != Fault::no_memory;
    int good_calls = 0;
    for (bool failed = true; failed; ++good_calls) {
      SCOPED_TRACE(good_calls);
      std::optional<decltype(make())> object;
      std::string message;
      emulator::fail_after(good_calls, GetParam());
      try {
        use(object.emplace(make()));
      } catch (const cem::Error& error) {
        message = error.what();
      }
      if (GetParam() == Fault::sticky) object.reset();
      failed = emulator::mend();
      ASSERT_EQ(failed, !message.empty()) << message;
      if (failed) {
        ASSERT_THAT(message, HasSubstr(fatal ? emulator::failure_text : "which is not free"));
      }
      if (object && failed && fatal) {
        ASSERT_THAT([&] { use(*object); }, ThrowsMessage<cem::Error>(HasSubstr("make a new one")));
      } else if (object) {
        use(*object);
      }
      object.reset();
      ASSERT_EQ(emulator::resources(), 0);
      ASSERT_EQ(cudaGetLastError(), cudaSuccess) << "the caller's next call would report it";
    }
    EXPECT_GT(good_calls, 4);
  }
};
INSTANTIATE_TEST_SUITE_P(CudaFault, CudaFailure,
                         testing::Values(Fault::passing, Fault::sticky, Fault::no_memory));

TEST_P(CudaFailure, InPlanning) {
  fail_each_call([] { return cem::Mpc(plain_rover(), small_plans()); },
                 [](cem::Mpc<Rover>& mpc) {
                   mpc.elite_states(1);
                   EXPECT_NE(mpc.plan(plain_rover(), {}).status, cem::Status::failed);
                   EXPECT_NE(mpc.plan(larger_rover(), {}).status, cem::Status::failed);
                 });
}

TEST_P(CudaFailure, InPlanningWithASimulator) {
  const cem::Simulator simulator(
      {{0, 1}}, [](const cem::PlanBatch& batch) { std::fill_n(batch.costs, batch.samples, 1); });
  fail_each_call([&] { return cem::AnyMpc(simulator, small_plans()); },
                 [&](cem::AnyMpc& mpc) { EXPECT_EQ(mpc.plan(simulator, {}).cost, 1); });
}

TEST_P(CudaFailure, InOptimizing) {
  auto options = small<cem::OptimizerOptions>();
  options.covariance = cem::Covariance::full;
  fail_each_call(
      [&] {
        return cem::Optimizer({0, 0}, {1, 1}, options);
      },
      [](cem::Optimizer& optimizer) {
        const std::span<const float> candidates = optimizer.ask();
        optimizer.tell(std::vector<double>(candidates.begin(), candidates.begin() + 8));
      });
}

TEST_P(CudaFailure, InTraining) {
  fail_each_call([] { return cem::Trainer(DoubleIntegrator{.steps = 3}, small_training()); },
                 [](cem::AnyTrainer& trainer) { EXPECT_EQ(trainer.run().iterations, 2); });
}

TEST(Cuda, TheCheckpointOfATrainerThatFailedResumes) {
  const DoubleIntegrator model{.steps = 3};
  const cem::Policy expected = cem::Trainer(model, small_training()).run().policy;
  int good_calls = 0;
  for (;; ++good_calls) {
    cem::Trainer trainer(model, small_training());
    emulator::fail_after(good_calls, Fault::sticky);
    std::optional<cem::Checkpoint> checkpoint;
    try {
      trainer.run();
    } catch (const cem::Error&) {
      checkpoint = trainer.checkpoint();
    }
    if (!emulator::mend()) break;
    ASSERT_EQ(cem::Trainer(model, checkpoint.value()).run().policy, expected) << good_calls;
  }
  EXPECT_GT(good_calls, 4);
}

TEST(Cuda, ACaptureThatAnotherThreadBreaksIsTriedAgain) {
  const auto plan = [] {
    return numbers(cem::Mpc(plain_rover(), small_plans()).plan(plain_rover(), {}));
  };
  const auto expected = plan();
  emulator::disturb_captures(3);
  EXPECT_EQ(plan(), expected);
  emulator::disturb_captures(1000);
  EXPECT_THROW(plan(), cem::Error);
  emulator::disturb_captures(0);
  EXPECT_EQ(emulator::resources(), 0);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST(Cuda, AnyThreadKeepsItsOwnDevice) {
  const auto device = [] {
    int number = -1;
    cudaGetDevice(&number);
    return number;
  };
  const cem::Simulator simulator({{0, 1}},
                                 [&](const cem::PlanBatch& /*batch*/) { EXPECT_EQ(device(), 1); });
  cudaSetDevice(1);
  std::optional<cem::Mpc<Rover>> mpc(std::in_place, plain_rover(), small_plans());
  cem::AnyMpc outside(simulator, small_plans());
  cudaSetDevice(0);
  mpc->plan(plain_rover(), {});
  outside.plan(simulator, {});
  EXPECT_EQ(device(), 0);
  std::thread([&] {
    mpc->plan(larger_rover(), {});
    mpc.reset();
    EXPECT_FALSE(emulator::has_context());
  }).join();
}

}  // namespace
}  // namespace test
