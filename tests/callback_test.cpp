// An exception from a caller's function, at each of its calls. The emulated GPU runs these under
// LeakSanitizer.

#include "base/interruption.hpp"
#include "support/models.hpp"
#include "support/planning.hpp"

namespace test {
namespace {

PLANNING_SUITE(Callback);

/// Not even a std::exception.
struct Mine {};

/// Throws at one of its calls, counted from 0.
struct Trap {
  mutable int left;

  void operator()(const auto&... /*arguments*/) const {
    if (left-- == 0) throw Mine();
  }
};

TEST_P(Callback, ATrainerGoesOnAsIfUnbroken) {
  const DoubleIntegrator model{.steps = 5};
  auto options = here<cem::TrainerOptions>();
  options.hidden = {};
  options.samples = options.validation_episodes = 20;
  options.searches = options.scenarios = options.exploring_iterations = 2;
  options.iterations = 12;
  const cem::Policy expected = cem::Trainer(model, options).run().policy;
  for (int call = 0; call < 3; ++call) {
    cem::Trainer trainer(model, options);
    cem::Page page(model, "");
    EXPECT_THROW(trainer.run(Trap{0}), Mine);
    EXPECT_THROW(page.train(trainer, Trap{call}), Mine);
    EXPECT_THAT([&] { return page.html(); }, is_refused("the page is empty"));
    EXPECT_EQ(page.train(trainer).policy, expected);
  }
}

TEST_P(Callback, APlannerKeepsTheLastControlThatItSent) {
  Trap trap{-1};
  const cem::Simulator simulator({{-1, 1}}, [&](const cem::PlanBatch& /*batch*/) { trap(); });
  auto settings = options(4, 3);
  settings.rate_limit = {0.1};
  cem::AnyMpc broken(simulator, settings), whole(simulator, settings);
  for (int call = 0; call <= settings.iterations; ++call) {
    trap = {call};
    EXPECT_THROW(broken.plan(simulator, {}), Mine);
    EXPECT_EQ(broken.plan(simulator, {}).controls, whole.plan(simulator, {}).controls);
  }
}

TEST_P(Callback, AnInterruptedPlannerHasNoElitesAndPlansAgain) {
  const Slider model{.goal = 3};
  auto settings = options(4, 3);
  settings.delay = 1.5;
  // Iterations that run one at a time can be interrupted on a GPU too.
  settings.tolerance = on_gpu() ? 1e-9 : 0;
  cem::Mpc broken(model, settings), whole(model, settings);
  for (int call = 0; call < settings.iterations; ++call) {
    {
      const Trap trap{call};
      const cem::detail::Interruption interruption(trap);
      EXPECT_THROW(broken.plan(model, {0}), Mine);
    }
    EXPECT_THAT(broken.elite_states(2), testing::IsEmpty());
    EXPECT_EQ(numbers(broken.plan(model, {0})), numbers(whole.plan(model, {0})));
  }
}

TEST_P(Callback, APageKeepsItsLastJob) {
  const DoubleIntegrator model{.steps = 3};
  cem::Policy policy = amplifier(1);
  policy.layers = {{{{1, 1}}, {0}}};
  policy.output = {{0}, {1}, {-1}, {1}};
  cem::Page page(model, "");
  page.run_open_loop({1, 2});
  const std::string before = page.html();
  for (int call = 0; call < 3; ++call) {
    const cem::EpisodeOptions trapped{.episodes = 3, .on_episode = Trap{call}};
    const auto compute = here<cem::ComputeOptions>();
    EXPECT_THROW(page.evaluate(policy, cem::EpisodeOptions(trapped), compute), Mine);
    EXPECT_THROW(page.run_open_loop({1}, cem::EpisodeOptions(trapped)), Mine);
    EXPECT_THROW(page.run_closed_loop(options(2, 1), cem::EpisodeOptions(trapped)), Mine);
    EXPECT_THROW(cem::run_closed_loop(model, options(2, 1), {}, Trap{call}), Mine);
  }
  EXPECT_EQ(page.html(), before);
}

}  // namespace
}  // namespace test
