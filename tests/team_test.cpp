// Training in a team, with a thread for each rank. tests/program/test_mpi.py has real ranks.

#include <algorithm>
#include <barrier>
#include <cstring>
#include <functional>
#include <future>
#include <mutex>

#include "support/models.hpp"
#include "support/rig.hpp"
#include "support/shuttle.hpp"
#include "support/targets.hpp"

namespace test {
namespace {

using testing::Each;
using testing::HasSubstr;
using TeamPointer = std::shared_ptr<cem::Team>;

struct Meeting {
  explicit Meeting(int size) : blocks(size), barrier(size) {}

  std::vector<std::span<std::byte>> blocks;
  std::barrier<> barrier;
  std::mutex turn;  // ranks run one at a time, as the emulated GPUs need
};

class ThreadTeam final : public cem::Team {
 public:
  ThreadTeam(Meeting& meeting, int rank) : meeting_(meeting), rank_(rank) {}

  [[nodiscard]] int size() const override { return static_cast<int>(meeting_.blocks.size()); }
  [[nodiscard]] int rank() const override { return rank_; }

  void all_gather(std::span<std::byte> blocks) override {
    const std::size_t each = blocks.size() / size();
    meeting_.blocks[rank_] = blocks;
    meeting_.turn.unlock();
    meeting_.barrier.arrive_and_wait();
    for (int other = 0; other < size(); ++other) {
      if (other == rank_) continue;
      std::ranges::copy(meeting_.blocks[other].subspan(other * each, each),
                        blocks.subspan(other * each).begin());
    }
    meeting_.barrier.arrive_and_wait();
    meeting_.turn.lock();
    if (on_gather) on_gather(blocks);
  }

  std::function<void(std::span<std::byte>)> on_gather;

 private:
  Meeting& meeting_;
  int rank_;
};

/// What `work` returns on each rank.
template <class Work>
auto on_ranks(int size, const Work& work) {
  using Result = std::invoke_result_t<Work, std::shared_ptr<ThreadTeam>>;
  Meeting meeting(size);
  std::vector<std::future<Result>> futures(size);
  for (int rank = 0; rank < size; ++rank) {
    futures[rank] = std::async(std::launch::async, [&, rank] {
      const std::scoped_lock lock(meeting.turn);
      return work(std::make_shared<ThreadTeam>(meeting, rank));
    });
  }
  std::vector<Result> results(size);
  std::ranges::transform(futures, results.begin(), [](auto& future) { return future.get(); });
  return results;
}

template <class Work>
std::vector<std::string> refusals(int size, const Work& work) {
  return on_ranks(size, [&](const std::shared_ptr<ThreadTeam>& team) -> std::string {
    try {
      work(team);
    } catch (const cem::InputError& error) {
      return error.what();
    }
    return "no refusal";
  });
}

class Team : public OnEveryTarget {
 protected:
  /// Four tiles in each search, the last of them partly filled.
  static cem::TrainerOptions quick() {
    auto options = here<cem::TrainerOptions>();
    options.hidden = {4};
    options.samples = 101;
    options.scenarios = 3;
    options.searches = 3;
    options.exploring_iterations = 3;
    options.iterations = 12;
    options.validation_episodes = 40;
    options.threads = 1;
    return options;
  }
};
INSTANTIATE_TEST_SUITE_P(On, Team, every_target(), testing::PrintToStringParamName());

TEST_P(Team, EveryRankGetsTheResultOfALoneRun) {
  auto full = quick();
  full.covariance = cem::Covariance::full;
  const std::vector<std::pair<cem::AnyModel, cem::TrainerOptions>> jobs{
      {Point{.nan_above = 0.99F}, quick()}, {Point{}, full}, {Shuttle{.wall = 0.5F}, quick()}};
  for (const auto& job : jobs) {
    const auto train = [&](const TeamPointer& team) {
      cem::AnyTrainer trainer(job.first, job.second, team);
      while (!trainer.done()) trainer.step();
      return trainer.checkpoint().searches.at(0).mean;
    };
    const std::vector<float> alone = train(nullptr);
    for (const int size : {1, 2, 3, 7}) EXPECT_THAT(on_ranks(size, train), Each(alone)) << size;
  }
}

TEST_P(Team, ARankRollsOutOnlyItsShare) {
  const Point model;
  const int dimension = 2 * model.steps;
  Rig rig(quick(), {dimension, 2, {&cem::ModelRef(model).type(), {}}, 1, model.steps, 10, {3, 2}});
  std::memcpy(rig.view.model, &model, sizeof model);
  std::fill_n(rig.view.lower, dimension, -1.0F);
  std::fill_n(rig.view.upper, dimension, 1.0F);
  rig.stages->price_only({3, 5});
  rig.run([](auto& stages) { stages.sample_and_price(0); });
  for (const int problem : {0, 1}) {
    const Eigen::MatrixXd prices = rig.read(rig.memory.prices, problem);
    for (int n = 0; n < prices.cols(); ++n)
      EXPECT_EQ(prices(0, n) > 0, problem == 0 ? n >= 96 : n < 32) << problem << ' ' << n;
  }
}

TEST_P(Team, ARankSendsOnlyItsPricesAndUsesThoseOfOthers) {
  constexpr std::size_t share_bytes = sizeof(float) * 64;
  auto options = quick();
  options.searches = 1;
  const auto sent = on_ranks(2, [&](const std::shared_ptr<ThreadTeam>& team) {
    cem::Trainer trainer(Point{}, options, team);
    std::vector<std::size_t> sizes;
    team->on_gather = [&](std::span<std::byte> blocks) {
      sizes.push_back(blocks.size() / 2);
      // Rank 1's candidates seem to cost nothing, which neither rank could find for itself.
      if (blocks.size() == 2 * share_bytes)
        std::ranges::fill(blocks.last(share_bytes), std::byte{});
    };
    EXPECT_EQ(trainer.step().cost, 0);
    return sizes;
  });
  EXPECT_THAT(sent, Each(testing::ElementsAre(share_bytes, 16)));
}

TEST_P(Team, AllStopTogether) {
  auto options = quick();
  options.iterations = 1'000'000'000;
  const auto interrupted = on_ranks(3, [&](const TeamPointer& team) {
    cem::Trainer trainer(Point{}, options, team);
    while (!trainer.done()) {
      if (trainer.step().iteration == 5 && team->rank() == 1) trainer.interrupt();
    }
    return std::pair{trainer.result().iterations, trainer.result().stopped};
  });
  EXPECT_THAT(interrupted, Each(testing::Pair(6, cem::StopReason::interrupted)));

  options.time_budget = 0.02;
  const auto timed = on_ranks(3, [&](const TeamPointer& team) {
    return cem::Trainer(Point{}, options, team).run().policy;
  });
  EXPECT_THAT(timed, Each(timed[0]));
}

TEST_P(Team, ADifferenceIsNamedOnEveryRank) {
  const auto with = [](const auto& change) {
    return refusals(3, [&](const TeamPointer& team) {
      Point model;
      auto options = quick();
      if (team->rank() == 2) change(model, options);
      cem::Trainer(model, options, team).run();
    });
  };
  EXPECT_THAT(with([](Point&, auto& options) { options.samples = 200; }),
              Each("samples is 200 on rank 2, but must be 101, as on rank 0"));
  EXPECT_THAT(with([](Point&, auto& options) { options.target_cost = 1; }),
              Each("target_cost is 1 on rank 2, but must be none, as on rank 0"));
  EXPECT_THAT(with([](Point& model, auto&) { model.end_cost = 2; }),
              Each(HasSubstr("field 'end_cost' is 2 on rank 2")));
  EXPECT_THAT(with([](Point&, auto& options) { options.samples = 0; }),
              Each(HasSubstr("rank 2: samples is 0")));
  EXPECT_THAT(with([](Point&, auto& options) { options.threads = 3; }), Each("no refusal"));
  if (!on_gpu()) return;
  EXPECT_THAT(with([](Point&, auto& options) { options.backend = cem::Backend::cpu; }),
              Each("backend is cpu on rank 2, but must be cuda, as on rank 0"));
}

TEST_P(Team, OtherCodeUnderOneNameIsToldByItsCosts) {
  const Point model;
  const cem::Policy start = cem::Trainer(model, quick()).result().policy;
  cem::detail::ModelType edited = cem::ModelRef(model).type();
  edited.steps = [](const void* /*model*/) -> std::int64_t { return 11; };
  const auto messages = refusals(2, [&](const TeamPointer& team) {
    const cem::ModelRef own = team->rank() == 0 ? model : cem::ModelRef(edited, &model);
    cem::AnyTrainer(own, quick(), start, team).run();
  });
  EXPECT_THAT(messages, Each(HasSubstr("the model's cost for a trial policy is")));
}

TEST_P(Team, RanksThatDriftApartAreStoppedAtTheNextValidation) {
  constexpr std::size_t all_prices = sizeof(float) * 3 * 128;
  const auto messages = refusals(2, [&](const std::shared_ptr<ThreadTeam>& team) {
    cem::Trainer trainer(Point{}, quick(), team);
    team->on_gather = [&](std::span<std::byte> blocks) {
      if (team->rank() == 1 && blocks.size() == all_prices) std::ranges::fill(blocks, std::byte{});
    };
    trainer.run();
  });
  EXPECT_THAT(messages, Each(HasSubstr("on rank 1, but must be")));
}

TEST_P(Team, RanksOnOneMachineDivideItsCores) {
  auto options = quick();
  options.threads = 0;
  const auto threads = on_ranks(2, [&](const TeamPointer& team) {
    return cem::Trainer(Point{}, options, team).options().threads;
  });
  EXPECT_EQ(threads[0] + threads[1], std::max(cem::available_cores(), 2));
  EXPECT_LE(std::abs(threads[0] - threads[1]), 1);
}

}  // namespace
}  // namespace test
