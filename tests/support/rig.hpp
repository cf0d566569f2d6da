#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <memory>

#include "fronts/make_engine.hpp"
#include "search/memory.hpp"

namespace test {

/// A back end's stages, to be run one at a time, with every table readable.
struct Rig {
  static constexpr std::uint64_t candidate_key = 0x0123456789abcdefULL;
  static constexpr std::uint64_t scenario_key = 0xfedcba9876543210ULL;

  Rig(const cem::SearchOptions& options, const cem::detail::SearchSpec& spec)
      : engine(cem::detail::make_engine(options)),
        memory(*engine, options, spec),
        view(memory.host) {
    cem::detail::SearchView& device = memory.device;
    provide_tables(device, [&](cem::detail::Tiles& table) {
      auto& whole = &table == &device.candidates ? memory.candidates
                    : &table == &device.controls ? memory.controls
                    : &table == &device.costs    ? memory.costs
                                                 : memory.violations;
      whole.allocate(*engine, view.problems, cem::detail::Access::device_only);
      table = whole.device;
    });
    stages = engine->make_stages(device, spec.pricing);
    auto& settings = *view.settings;
    settings.smoothing = settings.tail = settings.discount = 1;
    settings.elites = view.elites;
    settings.kept = view.most_kept;
    std::ranges::fill(settings.population, view.samples);
    std::fill_n(view.given, view.problems,
                cem::detail::Given{candidate_key, scenario_key, {}, 1, 0});
    std::fill_n(view.lower, view.dimension, -1e9F);
    std::fill_n(view.upper, view.dimension, 1e9F);
    std::fill_n(view.initial_stddev, view.dimension, 1.0F);
    std::fill_n(view.stddev, view.coordinate(view.problems, 0), 1.0F);
    std::fill_n(view.standing, view.problems,
                cem::detail::Standing{0, INFINITY, 0, INFINITY, 0, 0, 0, -1});
  }

  template <class Work>
  void run(const Work& work) {
    engine->upload(memory.state);
    work(*stages);
    engine->download(memory.state);
    engine->wait();
  }

  void sample(int iteration) const { stages->sample(iteration); }

  /// One problem's table, with a column for each member.
  Eigen::MatrixXd read(cem::detail::TileBuffer& table, int problem) const {
    const cem::detail::Tiles& tiles = table.fetch(*engine);
    return Eigen::MatrixXd::NullaryExpr(
        tiles.rows, tiles.members, [&](Eigen::Index row, Eigen::Index member) -> double {
          return tiles.at(problem, static_cast<int>(member), static_cast<int>(row));
        });
  }

  std::unique_ptr<cem::detail::Engine> engine;
  cem::detail::SearchMemory memory;
  std::unique_ptr<cem::detail::Stages> stages;
  const cem::detail::SearchView& view;
};

}  // namespace test
