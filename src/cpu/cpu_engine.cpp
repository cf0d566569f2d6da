#include "cpu/cpu_engine.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "base/require.hpp"
#include "cem/detail/cpu_rollouts.hpp"
#include "cpu/simd_stages.hpp"
#include "cpu/thread_pool.hpp"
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

std::shared_ptr<std::byte> allocate_zeroed(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  const auto installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  void* memory = bytes < installed
                     ? std::aligned_alloc(cache_line, (bytes / cache_line + 1) * cache_line)
                     : nullptr;
  if (memory == nullptr) {
    throw InputError(concat("this problem needs ", describe_bytes(bytes),
                            " of memory in one piece, which this machine (",
                            describe_bytes(installed),
                            ") cannot give; use fewer samples or a smaller problem"));
  }
  // This also maps every page now, rather than during the first solve.
  std::memset(memory, 0, bytes);
  return {static_cast<std::byte*>(memory), std::free};
}

/// An array for each problem or thread.
template <class Item>
class Arrays {
 public:
  Arrays(int count, std::size_t length)
      : length_(length), memory_(allocate_zeroed(count * length * sizeof(Item))) {}

  Item* operator[](int index) const {
    return reinterpret_cast<Item*>(memory_.get()) + index * length_;
  }

 private:
  std::size_t length_;
  std::shared_ptr<std::byte> memory_;
};

Arrays<float> network_scratch(const ThreadPool& pool, const NetworkShape& network) {
  return {pool.size(), std::size_t{2} * network.dynamic().widest * tile_size};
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
        chunks_(divide_up(search.candidates.tiles(), tiles_per_chunk)),
        keys_(search.problems, search.prices.floats_per_problem()),
        weights_(search.problems, search.prices.floats_per_problem() / search.prices.rows),
        total_weights_(search.problems),
        sums_(search.problems * chunks_, std::size_t{2} * search.dimension),
        totals_(search.problems, std::size_t{2} * search.dimension),
        covariance_scratch_(search.covariance != nullptr ? search.problems : 0,
                            search.coordinate(std::max(search.elites, search.dimension) + 1, 0)),
        network_scratch_(network_scratch(pool, network_)) {}

  void sample(int iteration, float* rows) override {
    for_each_part(tiles(iteration), [&](int problem, int tile, int /*thread*/) {
      simd_.sample_tile(search_, iteration, problem, tile);
      write_rows(search_.controls, problem, tile, rows);
    });
  }

  void sample_and_price(int iteration) override {
    if (search_.noise.rows > 0) {
      for_each_part(search_.noise.tiles(), [&](int problem, int tile, int /*thread*/) {
        simd_.draw_noise(search_, iteration, problem, tile);
      });
    }
    const PricingJob job{search_, iteration};
    const DynamicShape shape = network_.dynamic();
    for_each_part(tiles(iteration), [&](int problem, int tile, int thread) {
      simd_.sample_tile(search_, iteration, problem, tile);
      const int number = problem * search_.prices.tiles() + tile;
      if (number < share_.first || number >= share_.end) return;
      if (network_.layers.empty()) {
        rollouts_->price_plans(job, problem, tile);
      } else {
        rollouts_->price_policies(job, shape, network_scratch_[thread], problem, tile);
      }
      simd_.reduce_tile(search_, problem, tile);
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
    const int chunks = divide_up(tiles(iteration), tiles_per_chunk);
    for_each_part(chunks, [&](int problem, int chunk, int /*thread*/) {
      const int first = chunk * tiles_per_chunk;
      simd_.sum_elites(search_, problem, first, std::min(first + tiles_per_chunk, tiles(iteration)),
                       weights_[problem], sums_[problem * chunks_ + chunk]);
    });
    pool_.for_each(search_.problems, [&](int problem, int /*thread*/) {
      if (search_.standing[problem].elites > 0) finish_refit(iteration, problem, chunks);
    });
  }

 private:
  /// Tiles whose elites are summed together. It is fixed, so the order of additions is the same for
  /// any number of threads.
  static constexpr int tiles_per_chunk = 8;

  [[nodiscard]] int tiles(int iteration) const {
    return divide_up(search_.population(iteration), tile_size);
  }

  template <class Body>
  void for_each_part(int parts, const Body& body) {
    pool_.for_each(search_.problems * parts,
                   [&](int index, int thread) { body(index / parts, index % parts, thread); });
  }

  void finish_refit(int iteration, int problem, int chunks) {
    if (search_.covariance != nullptr) {
      simd_.refit_covariance(search_, iteration, problem, weights_[problem],
                             covariance_scratch_[problem]);
    }
    double* totals = totals_[problem];
    const int count = 2 * search_.dimension;
    std::fill_n(totals, count, 0.0);
    for (int chunk = 0; chunk < chunks; ++chunk) {
      std::transform(totals, totals + count, sums_[problem * chunks_ + chunk], totals, std::plus{});
    }
    for (int index = 0; index < search_.dimension; ++index, totals += 2) {
      refit_coordinate(search_, problem, index, iteration,
                       {total_weights_[problem], totals[0], totals[1]});
    }
  }

  ThreadPool& pool_;
  const SimdStages& simd_;
  const CpuRollouts* rollouts_;
  NetworkShape network_;
  SearchView search_;
  Share share_;
  int chunks_;
  Arrays<std::uint32_t> keys_;
  Arrays<float> weights_;
  std::vector<double> total_weights_;
  Arrays<float> sums_;
  Arrays<double> totals_;
  Arrays<double> covariance_scratch_;
  Arrays<float> network_scratch_;
};

class CpuEngine final : public Engine {
 public:
  CpuEngine(InstructionSet instruction_set, int threads)
      : pool_(threads),
        variant_(static_cast<std::size_t>(instruction_set) -
                 static_cast<std::size_t>(InstructionSet::baseline)) {}

  [[nodiscard]] Backend backend() const override { return Backend::cpu; }
  [[nodiscard]] void* stream() const override { return nullptr; }

  Buffer allocate(std::size_t bytes, Access /*access*/) override {
    const auto memory = allocate_zeroed(bytes);
    return {memory, memory, bytes};
  }
  void upload(const Buffer& /*buffer*/) override {}
  void download(const Buffer& /*buffer*/) override {}
  void wait() override {}
  void on_host(int count, FunctionRef<void(int)> task) override {
    pool_.for_each(count, [&](int index, int /*thread*/) { task(index); });
  }
  Work record(Work work) override { return work; }

  std::unique_ptr<Stages> make_stages(const SearchView& search, const Pricing& pricing) override {
    return std::make_unique<CpuStages>(pool_, variant_, search, pricing);
  }

  EpisodeKernel make_episode_kernel(const ModelType& model, const NetworkShape& network) override {
    return [this, network, rollouts = model.cpu.at(variant_),
            scratch = network_scratch(pool_, network)](const EpisodeJob& job) {
      const DynamicShape shape = network.dynamic();
      pool_.for_each(divide_up(job.episodes, tile_size), [&](int tile, int thread) {
        rollouts->run_episodes(job, shape, scratch[thread], tile);
      });
    };
  }

 private:
  ThreadPool pool_;
  std::size_t variant_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(InstructionSet instruction_set, int threads) {
  return std::make_unique<CpuEngine>(instruction_set, threads);
}

}  // namespace cem::detail
