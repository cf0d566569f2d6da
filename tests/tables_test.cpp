// Grid, Path and Mlp: each lookup against float64, and how they reach a planner.

#include <rapidcheck.h>

#include <random>

#include "support/planning.hpp"
#include "support/reference.hpp"

namespace test {
namespace {

using cem::Path;
using Eigen::Vector2d;
using Reading = Surveyor::State<float>;

PLANNING_SUITE(Tables);

struct Dice {
  std::mt19937 engine{*rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>())};
  float real(float low, float high) { return std::uniform_real_distribution(low, high)(engine); }
  int whole(int low, int high) { return std::uniform_int_distribution(low, high)(engine); }
  std::vector<float> reals(int count, float low, float high) {
    std::vector<float> result(count);
    for (float& number : result) number = real(low, high);
    return result;
  }
};

cem::Policy random_network(Dice& dice) {
  cem::Policy network;
  network.input = {dice.reals(3, -1, 1), dice.reals(3, 0.05F, 0.2F)};
  for (int inputs = 3, left = dice.whole(0, 3); left >= 0; --left) {
    const int width = left == 0 ? 2 : dice.whole(1, 40);
    auto& layer = network.layers.emplace_back();
    for (int unit = 0; unit < width; ++unit)
      layer.weight.push_back(dice.reals(inputs, -0.4F, 0.4F));
    layer.bias = dice.reals(width, -1, 1);
    layer.activation = static_cast<cem::Activation>(dice.whole(0, 4));
    inputs = width;
  }
  network.output.offset = dice.reals(2, -1, 1);
  network.output.scale = dice.reals(2, 0.5F, 2);
  network.output.low = {-1, -50};
  network.output.high = {50, 1};
  return network;
}

Surveyor plain_surveyor(Dice& dice) {
  Surveyor model;
  model.map = cem::Grid(1, 1, 1);
  model.path.assign(std::vector<Path::Point>{{0, 0}});
  model.network.assign(random_network(dice));
  return model;
}

/// Makes the lookups at random places. `from` and `to` reach past both ends of the path.
std::vector<Reading> survey(const Surveyor& model, Dice& dice, const cem::ComputeOptions& compute) {
  cem::EpisodeOptions episodes;
  const float length = model.path.length() + 1;
  for (int i = 0; i < 45; ++i) {
    const float from = dice.real(-length, 2 * length);
    const Reading start{dice.real(-6, 6), dice.real(-6, 6), from, from + dice.real(0, length)};
    cem::detail::for_each_number(start, [&](float number) { episodes.starts.push_back(number); });
  }
  std::vector<Reading> readings;
  episodes.on_episode = [&](const cem::Episode& episode) {
    readings.push_back(cem::detail::assemble<Reading>([&](int i) { return episode.state(1)[i]; }));
  };
  cem::Policy idle;
  idle.input = {{0}, {0}};
  idle.layers = {{{{0}}, {0}}};
  idle.output.offset = idle.output.scale = idle.output.low = idle.output.high = {0};
  cem::evaluate(model, idle, episodes, compute);
  return readings;
}

TEST_P(Tables, AGridReadsAsInDoubles) {
  EXPECT_TRUE(rc::check([] {
    Dice dice;
    Surveyor model = plain_surveyor(dice);
    cem::Grid& map = model.map;
    const int columns = dice.whole(1, 30), rows = dice.whole(1, 30);
    std::vector<std::uint8_t> cells(static_cast<std::size_t>(columns) * rows);
    for (auto& cell : cells) cell = dice.whole(0, 255);
    map.assign(cells, columns);
    map.origin_x = dice.real(-6, 0);
    map.origin_y = dice.real(-6, 0);
    map.resolution = dice.real(0.3F, 2);
    map.outside = -7;
    const auto cell = [&](double column, double row) -> double {
      return cells[std::clamp<int>(std::floor(row), 0, rows - 1) * columns +
                   std::clamp<int>(std::floor(column), 0, columns - 1)];
    };
    for (const Reading& got : survey(model, dice, here<cem::ComputeOptions>())) {
      const double column = (double{got.x} - map.origin_x) / map.resolution;
      const double row = (double{got.y} - map.origin_y) / map.resolution;
      // Rounding decides the cell on a boundary.
      if (std::min(std::abs(std::remainder(column, 1)), std::abs(std::remainder(row, 1))) < 1e-5)
        continue;
      const bool inside = column >= 0 && column < columns && row >= 0 && row < rows;
      RC_ASSERT(got.cell == (inside ? cell(column, row) : -7));
      const auto along_row = [&](double y) {
        return std::lerp(cell(column - 0.5, y), cell(column + 0.5, y), std::fmod(column + 0.5, 1));
      };
      const double blend =
          std::lerp(along_row(row - 0.5), along_row(row + 0.5), std::fmod(row + 0.5, 1));
      // A column near 30 is good to 4e-6, and neighbours differ by up to 255.
      RC_ASSERT(std::abs(got.blend - (inside ? blend : -7)) < 2e-3);
    }
  }));
}

/// Every segment, one after another. A closed path is laid out for several laps.
struct Polyline {
  Polyline(const std::vector<Path::Point>& path, bool closed) {
    const int count = static_cast<int>(path.size());
    for (int i = 0; i < (closed ? 2 * laps * count + 1 : count); ++i) {
      points.emplace_back(path[i % count].x, path[i % count].y);
      progress.push_back(i == 0 ? 0 : progress.back() + (points[i] - points[i - 1]).norm());
    }
    const double first = closed ? progress.back() / 2 : 0;
    for (double& value : progress) value -= first;
  }

  [[nodiscard]] Vector2d at(const std::vector<double>& keys, double key) const {
    const auto after = std::ranges::upper_bound(keys, key) - keys.begin();
    if (after == 0 || after == std::ssize(keys)) return after == 0 ? points.front() : points.back();
    return points[after - 1] + (points[after] - points[after - 1]) * (key - keys[after - 1]) /
                                   (keys[after] - keys[after - 1]);
  }

  [[nodiscard]] double distance(const Vector2d& to, double from, double until) const {
    double least = (at(progress, from) - to).norm();
    for (std::size_t i = 1; i < points.size(); ++i) {
      const double low = std::max(from, progress[i - 1]), high = std::min(until, progress[i]);
      if (low >= high) continue;
      const double along = (points[i] - points[i - 1]).normalized().dot(to - points[i - 1]);
      least = std::min(least,
                       (at(progress, std::clamp(progress[i - 1] + along, low, high)) - to).norm());
    }
    return least;
  }

  static constexpr int laps = 8;
  std::vector<Vector2d> points;
  std::vector<double> progress;
};

TEST_P(Tables, APathAgreesWithASearchOfEverySegment) {
  EXPECT_TRUE(rc::check([] {
    Dice dice;
    Surveyor model = plain_surveyor(dice);
    // A walk that crosses itself, and sometimes pauses.
    std::vector<Path::Point> points{{-1, 1, 0}, {0, 0, 1}};
    const float wander = dice.real(0, 3);
    float heading = 0;
    for (int count = dice.whole(0, 1) == 0 ? dice.whole(0, 3) : dice.whole(0, 300); count > 0;
         --count) {
      heading += dice.real(-wander, wander);
      const float stride = dice.whole(0, 9) == 0 ? 0 : dice.real(0.01F, 0.4F);
      const auto [x, y, time] = points.back();
      points.push_back({x + stride * std::cos(heading), y + stride * std::sin(heading),
                        time + dice.real(0.1F, 1)});
    }
    model.path.closed = dice.whole(0, 1) == 0;
    model.path.assign(points);
    const Polyline line(points, model.path.closed);
    std::vector<double> times(points.size());
    std::ranges::transform(points, times.begin(), &Path::Point::time);
    // Progress is a float, and reaches three laps.
    const double tolerance = 1e-6 * (10 + 3 * model.path.length());

    for (const Reading& got : survey(model, dice, here<cem::ComputeOptions>())) {
      const Vector2d place(got.x, got.y);
      RC_ASSERT(std::abs(got.anywhere - line.distance(place, -1e9, 1e9)) < tolerance);
      RC_ASSERT(std::abs(std::abs(got.offset) - line.distance(place, got.from, got.to)) <
                tolerance);
      const Vector2d foot = line.at(line.progress, got.progress);
      RC_ASSERT(std::abs((place - foot).norm() - std::abs(got.offset)) < tolerance);
      const auto within = [&](double progress) {
        return std::clamp(progress, line.progress.front(), line.progress.back());
      };
      RC_ASSERT(got.progress > within(got.from) - tolerance &&
                got.progress < within(got.to) + tolerance);
      const double left = Vector2d(-std::sin(got.heading), std::cos(got.heading)).dot(place - foot);
      RC_ASSERT(std::abs(left) < tolerance || (left > 0) == (got.offset > 0));
      RC_ASSERT((Vector2d(got.at[0], got.at[1]) - line.at(line.progress, got.from)).norm() <
                tolerance);
      if (!model.path.closed)
        RC_ASSERT((Vector2d(got.at_time[0], got.at_time[1]) - line.at(times, got.from)).norm() <
                  tolerance);
    }
  }));
}

TEST(Path, ProgressSurvivesACrossingAndGrowsFromLapToLap) {
  const auto eight = [](double angle) {
    return Path::Point{static_cast<float>(2 * std::sin(angle)),
                       static_cast<float>(std::sin(2 * angle))};
  };
  std::vector<Path::Point> points(200);
  for (int i = 0; i < 200; ++i) points[i] = eight(1 + 2 * cem::pi * i / 200);
  Path path;
  path.closed = true;
  path.assign(points);
  const float first = path.nearest(points[0].x, points[0].y + 0.1F, -0.3F, 0.3F).progress;
  float progress = first;
  for (int i = 1; i <= 600; ++i) {
    // Off the line, so that at the crossing the other branch is the nearer.
    const Path::Point robot = eight(1 + 2 * cem::pi * i / 300);
    const float next =
        path.nearest(robot.x, robot.y + 0.1F, progress - 0.3F, progress + 0.3F).progress;
    ASSERT_NEAR(next, progress + 0.04, 0.1) << i;
    progress = next;
  }
  EXPECT_NEAR(progress - first, 2 * path.length(), 1e-3);
  EXPECT_NEAR(path.at_time(path.length() + 1.0).x, path.at(1).x, 1e-5);
  EXPECT_NEAR(path.at(0.01).heading,
              std::atan2(points[1].y - points[0].y, points[1].x - points[0].x), 1e-6);
  EXPECT_TRUE(std::isnan(path.nearest(NAN, 0).distance));
  EXPECT_TRUE(std::isnan(path.at(NAN).x));
  EXPECT_TRUE(std::isnan(cem::Grid(2, 2, 1).nearest(0, NAN)));
}

TEST_P(Tables, AnEnsembleGivesEachEpisodeItsOwnMember) {
  EXPECT_TRUE(rc::check([] {
    Dice dice;
    Surveyor model = plain_surveyor(dice);
    std::vector<cem::Policy> members(dice.whole(1, 5));
    for (cem::Policy& member : members) member = random_network(dice);
    model.network.assign(members);
    std::size_t episode = 0;
    for (const Reading& got : survey(model, dice, here<cem::ComputeOptions>())) {
      const Eigen::Vector3d input(got.x, got.y, got.from);
      Vector2d mean(0, 0);
      for (const cem::Policy& member : members)
        mean += reference::act(member, input) / members.size();
      const Vector2d own = reference::act(members[episode++ % members.size()], input);
      // Sums of up to 40 floats near 1, through four layers.
      RC_ASSERT((Vector2d(got.mean[0], got.mean[1]) - mean).norm() < 1e-5);
      RC_ASSERT((Vector2d(got.member[0], got.member[1]) - own).norm() < 1e-5);
    }
  }));
}

TEST_P(Tables, APlanMeetsEveryMemberOfAnEnsemble) {
  Rover model = plain_rover();
  model.dt = 1;
  model.path.assign(std::vector<Path::Point>{{0.6F, 0}});
  auto settings = options(1, 12);
  settings.rollouts = 1;
  cem::Mpc mpc(model, settings);
  EXPECT_NEAR(mpc.plan(model, {}).control.vx, 0.6, 0.01);

  // The mean of (gain u - 0.6)^2 is least at u = 0.6 * 4 / 10, and the worst at 0.3.
  model.velocity.assign(std::vector{amplifier(1), amplifier(3)});
  const auto& plan = mpc.plan(model, {});
  EXPECT_NEAR(plan.control.vx, 0.24, 0.01);
  EXPECT_FLOAT_EQ(plan.states[1].x, 2 * plan.control.vx);
  settings.risk = cem::Risk::worst;
  mpc.set_options(settings);
  EXPECT_NEAR(mpc.plan(model, {}).control.vx, 0.3, 0.01);
}

TEST_P(Tables, AChangedWorldGivesWhatANewPlannerWould) {
  Rover model = plain_rover();
  cem::Mpc mpc(model, options(6, 2));
  auto before = numbers(mpc.plan(model, {}));
  const auto expect_change = [&](const char* what) {
    mpc.reset();
    const auto after = numbers(mpc.plan(model, {}));
    EXPECT_NE(after, before) << what;
    EXPECT_EQ(after, numbers(cem::Mpc(model, options(6, 2)).plan(model, {}))) << what;
    before = after;
  };
  model.map.set(10, 10, 5);
  expect_change("a cell");
  model.map.origin_x += 0.2F;
  expect_change("the origin");
  model.map.assign(std::vector<float>(3000, 2), 60);
  expect_change("a map beyond its room");
  model.path.assign(std::vector<Path::Point>{{0, 0}, {0, 1}, {3, 3}, {4, 0}});
  expect_change("a longer path");
  model.velocity.assign(amplifier(-1));
  expect_change("the weights");
  model = plain_rover();
  expect_change("another model");

  // The planner has its own copies.
  mpc.plan(plain_rover(), {});
  EXPECT_EQ(mpc.elite_states(3).size(), 3U);
}

TEST_P(Tables, BadOnesAreRefusedByNameAndThePlannerStaysUsable) {
  const Rover good = plain_rover();
  cem::Mpc mpc(Rover{}, options(3));
  Rover bad = good;
  const auto plan = [&] { mpc.plan(bad, {}); };
  bad.path.assign(std::vector<Path::Point>{});
  EXPECT_THAT(plan, is_refused("field 'path': the path is empty"));
  bad = good;
  bad.map.resolution = 0;
  EXPECT_THAT(plan, is_refused("field 'map': resolution is 0"));
  bad = good;
  bad.velocity = {};
  EXPECT_THAT(plan, is_refused("field 'velocity': the network is empty"));

  bad = good;
  EXPECT_THAT(([&] {
                bad.map.assign(std::vector{1.0F, 2.0F, 3.0F, NAN}, 2);
              }),
              is_refused("column 1 of row 1 is nan"));
  EXPECT_THAT(([&] {
                bad.map.assign(std::vector{1, 2, 3}, 2);
              }),
              is_refused("cells is 3, but must be a multiple"));
  EXPECT_THAT(([&] { bad.map.set(20, 0, 1); }), is_refused("column is 20"));
  EXPECT_THAT(([&] {
                bad.path.assign(std::vector<Path::Point>{{0, 0}, {0, NAN}});
              }),
              is_refused("y of point 1 is nan"));
  EXPECT_THAT(([&] {
                bad.path.assign(std::vector<Path::Point>{{0, 0, 2}, {0, 1, 1}});
              }),
              is_refused("the time of point 1 is 1"));
  cem::Policy wide = amplifier(1);
  wide.layers.insert(wide.layers.begin(),
                     {std::vector(9, std::vector<float>(2)), std::vector<float>(9)});
  wide.layers.back().weight.assign(2, std::vector<float>(9));
  EXPECT_THAT(([&] {
                bad.velocity.assign(std::vector{amplifier(1), wide});
              }),
              is_refused("members[1]: the width of a hidden layer is 9"));
  EXPECT_THAT([] { Surveyor{}.network.assign(amplifier(1)); },
              is_refused("number of inputs is 2, but must be 3"));
  EXPECT_EQ(numbers(mpc.plan(bad, {})), numbers(cem::Mpc(good, options(3)).plan(good, {})));
}

}  // namespace
}  // namespace test
