#include "cpu/cpu_engine.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "cem/detail/cpu_rollouts.hpp"
#include "cpu/host_memory.hpp"
#include "cpu/simd_stages.hpp"
#include "cpu/thread_pool.hpp"
#include "cpu/thread_views.hpp"
#include "search/refit.hpp"
#include "search/sampling.hpp"

namespace cem::detail {

extern "C" const SimdStages cemkit_stages_baseline, cemkit_stages_avx2, cemkit_stages_avx512;

namespace {

#ifdef __x86_64__
constexpr std::array simd_stages{&cemkit_stages_baseline, &cemkit_stages_avx2,
                                 &cemkit_stages_avx512};
#else
constexpr std::array simd_stages{&cemkit_stages_baseline};
#endif

Arrays<float> network_scratch(int threads, const NetworkShape& network) {
  return {threads, std::size_t{2} * network.dynamic().widest * tile_size};
}

/// Goes by squares of a tile's size, so that both layouts are read and written in cache.
void write_rows(const Tiles table, int problem, int tile, float* rows) {
  const int end = std::min((tile + 1) * tile_size, table.members);
  for (int first = 0; first < table.rows; first += tile_size) {
    const int count = std::min(tile_size, table.rows - first);
    for (int member = tile * tile_size; member < end; ++member) {
      const float* from = &table.at(problem, member, first);
      float* to = rows + row_major(table, problem, member, first);
      for (std::ptrdiff_t i = 0; i < count; ++i) to[i] = from[i * tile_size];
    }
  }
}

class CpuStages final : public Stages {
 public:
  CpuStages(ThreadPool& pool, std::size_t variant, const SearchView& search, const Pricing& pricing)
      : pool_(pool),
        simd_(*simd_stages.at(variant)),
        rollouts_(pricing.model != nullptr ? pricing.model->cpu.at(variant) : nullptr),
        network_(pricing.network),
        search_(search),
        share_{0, search.problems * search.prices.tiles()},
        views_(search, pool.size_for(share_.end)),
        tiles_per_chunk_(std::clamp(divide_up(search.candidates.tiles(), 2), 4, 8)),
        chunks_(divide_up(search.candidates.tiles(), tiles_per_chunk_)),
        keys_(search.problems, search.prices.floats_per_problem()),
        weights_(search.problems, search.prices.floats_per_problem() / search.prices.rows),
        total_weights_(search.problems),
        sums_(search.problems * chunks_, std::size_t{2} * search.dimension),
        totals_(pool.size_for(search.problems), std::size_t{2} * search.dimension),
        covariance_scratch_(search.covariance != nullptr ? pool.size_for(search.problems) : 0,
                            covariance_scratch_size(search)),
        network_scratch_(network_scratch(views_.size(), network_)),
        cost_(views_.size()) {}

  void sample(int iteration) override {
    sample_tiles(iteration, [this](int problem, int tile, int thread) {
      write_rows(views_[thread].controls, problem, tile, search_.rows);
    });
  }

  void sample_and_price(int iteration) override {
    if (search_.noise.rows > 0) {
      for_each_part(search_.noise.tiles(), [&](int problem, int tile, int /*thread*/) {
        simd_.draw_noise(search_, iteration, problem, tile);
      });
    }
    sample_tiles(iteration, [this, iteration](int problem, int tile, int thread) {
      const int number = problem * search_.prices.tiles() + tile;
      if (number < share_.first || number >= share_.end) return;
      const PricingJob job{views_[thread], iteration};
      if (network_.layers.empty()) {
        rollouts_->price_plans(job, problem, tile);
      } else {
        rollouts_->price_policies(job, network_.dynamic(), network_scratch_[thread], problem, tile);
      }
      simd_.reduce_tile(job.search, problem, tile);
    });
  }

  void price_only(Share share) override { share_ = share; }

  void select(int iteration) override {
    pool_.for_each(search_.problems, [&](int problem, int /*thread*/) {
      for (int tile = 0; rollouts_ == nullptr && tile < tiles(iteration); ++tile)
        simd_.reduce_tile(search_, problem, tile);
      total_weights_[problem] =
          simd_.select(search_, iteration, problem, keys_[problem], weights_[problem]);
    });
  }

  void refit(int iteration) override {
    const int end = tiles(iteration);
    const int chunks = divide_up(end, tiles_per_chunk_);
    for_each_part(chunks, [this, iteration, end, chunks](int problem, int chunk, int thread) {
      const int first = chunk * tiles_per_chunk_;
      simd_.sum_elites(search_, problem, first, std::min(first + tiles_per_chunk_, end),
                       weights_[problem], sums_[problem * chunks_ + chunk]);
      // A small problem is finished while it is in cache.
      if (chunks == 1) finish_refit(iteration, problem, chunks, thread);
    });
    if (chunks == 1) return;
    pool_.for_each(search_.problems, [&](int problem, int thread) {
      finish_refit(iteration, problem, chunks, thread);
    });
  }

 private:
  [[nodiscard]] int tiles(int iteration) const {
    return divide_up(search_.population(iteration), tile_size);
  }

  // The captures are by value, as each pointer that a worker follows is a trip to another core.
  template <class Body, class... Cost>
  void for_each_part(int parts, const Body& body, Cost&... cost) {
    pool_.for_each(search_.problems * parts, cost...,
                   [=](int index, int thread) { body(index / parts, index % parts, thread); });
  }

  template <class Use>
  void sample_tiles(int iteration, const Use& use) {
    const auto body = [this, iteration, use](int problem, int tile, int thread) {
      simd_.sample_tile(views_[thread], iteration, problem, tile);
      use(problem, tile, thread);
    };
    for_each_part(tiles(iteration), body, cost_);
  }

  void finish_refit(int iteration, int problem, int chunks, int thread) {
    if (search_.standing[problem].elites == 0) return;
    if (search_.covariance != nullptr) {
      simd_.refit_covariance(search_, iteration, problem, weights_[problem],
                             covariance_scratch_[thread]);
    }
    double* totals = totals_[thread];
    const int count = 2 * search_.dimension;
    std::fill_n(totals, count, 0.0);
    for (int chunk = 0; chunk < chunks; ++chunk) {
      std::transform(totals, totals + count, sums_[problem * chunks_ + chunk], totals, std::plus{});
    }
    for (int index = 0; index < search_.dimension; ++index) {
      refit_coordinate(search_, problem, index, iteration,
                       {total_weights_[problem], totals[index], totals[search_.dimension + index]});
    }
  }

  ThreadPool& pool_;
  const SimdStages& simd_;
  const CpuRollouts* rollouts_;
  NetworkShape network_;
  SearchView search_;
  Share share_;
  ThreadViews views_;
  /// Their elites are summed together. It goes by the samples alone, so the order of additions is
  /// the same for any number of threads.
  int tiles_per_chunk_;
  int chunks_;
  Arrays<std::uint32_t> keys_;
  Arrays<float> weights_;
  std::vector<double> total_weights_;
  Arrays<float> sums_;
  Arrays<double> totals_;
  Arrays<double> covariance_scratch_;
  Arrays<float> network_scratch_;
  alignas(cache_line) LoopCost cost_;
};

class CpuEngine final : public Engine {
 public:
  CpuEngine(std::size_t variant, int threads) : pool_(threads), variant_(variant) {}

  [[nodiscard]] Backend backend() const override { return Backend::cpu; }
  [[nodiscard]] void* stream() const override { return nullptr; }

  void require_room(std::size_t bytes) override { require_host_memory(bytes); }
  Buffer allocate(std::size_t bytes, Access /*access*/) override {
    const auto memory = allocate_zeroed(bytes);
    return {memory, memory, bytes};
  }
  void upload(const Buffer& /*buffer*/) override {}
  void download(const Buffer& /*buffer*/) override {}
  void wait() override {}
  int host_threads(int count) override { return pool_.size_for(count); }
  void on_host(int count, HostTask task) override { pool_.for_each(count, task); }
  Work record(Work work) override { return work; }

  std::unique_ptr<Stages> make_stages(const SearchView& search, const Pricing& pricing) override {
    return std::make_unique<CpuStages>(pool_, variant_, search, pricing);
  }

  EpisodeKernel make_episode_kernel(const ModelType& model, const NetworkShape& network) override {
    return [this, network, rollouts = model.cpu.at(variant_),
            scratch = network_scratch(pool_.size(), network),
            cost = LoopCost()](const EpisodeJob& job) mutable {
      const DynamicShape shape = network.dynamic();
      pool_.for_each(divide_up(job.episodes, tile_size), cost, [&](int tile, int thread) {
        rollouts->run_episodes(job, shape, scratch[thread], tile);
      });
    };
  }

 private:
  ThreadPool pool_;
  std::size_t variant_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(std::size_t variant, int threads) {
  return std::make_unique<CpuEngine>(variant, threads);
}

}  // namespace cem::detail
