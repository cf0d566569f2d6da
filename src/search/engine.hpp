#pragma once

// What the search needs of a back end. On a GPU every call but `wait` only enqueues its work.

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "cem/detail/job_arguments.hpp"
#include "cem/detail/model_type.hpp"
#include "cem/detail/network.hpp"
#include "cem/options.hpp"

namespace cem::detail {

/// Zeroed memory. On the CPU both pointers are the same.
struct Buffer {
  std::shared_ptr<std::byte> host;
  std::shared_ptr<std::byte> device;
  std::size_t bytes = 0;
};

enum class Access { device_only, host_too };

struct NetworkShape {
  int inputs = 0;
  std::vector<LayerShape> layers;

  bool operator==(const NetworkShape&) const = default;

  [[nodiscard]] std::size_t weight_count() const {
    std::size_t count = 0;
    std::size_t fan_in = inputs;
    for (const LayerShape& layer : layers) {
      count += layer.width * (fan_in + 1);
      fan_in = layer.width;
    }
    return count;
  }

  [[nodiscard]] DynamicShape dynamic() const {
    DynamicShape shape{layers.data(), static_cast<int>(layers.size()), 0};
    for (const LayerShape& layer : layers) shape.widest = cem::max(shape.widest, layer.width);
    return shape;
  }
};

/// What prices a candidate: the caller if there is no model; otherwise rollouts, of a plan if there
/// are no layers and of a policy if there are.
struct Pricing {
  const ModelType* model = nullptr;
  NetworkShape network;

  bool operator==(const Pricing&) const = default;
};

/// The tiles that one rank of a team prices, numbered through all problems.
struct Share {
  int first;
  int end;
};

/// Calls `provide(table)` for each table that a search has left to its back end.
template <class Provide>
void provide_tables(SearchView& search, const Provide& provide) {
  if (search.candidates.data == nullptr) {
    provide(search.candidates);
    search.controls = search.candidates;
  }
  for (Tiles* table : {&search.controls, &search.costs, &search.violations}) {
    if (table->data == nullptr) provide(*table);
  }
}

/// The stages of one search. `iteration` counts from the start of the current run.
class Stages {
 public:
  virtual ~Stages() = default;

  /// For a caller to price: it also writes the controls as `rows`, one for each candidate.
  virtual void sample(int iteration) = 0;
  /// One call, so that a CPU can price each tile while it is still in cache.
  virtual void sample_and_price(int iteration) = 0;
  /// From now on `sample_and_price` fills only that share of the prices, and `select` takes them
  /// all as given.
  virtual void price_only(Share share) = 0;
  virtual void select(int iteration) = 0;
  virtual void refit(int iteration) = 0;
};

/// A back end. It must outlive whatever it makes.
class Engine {
 public:
  using Work = std::function<void()>;
  using HostTask = FunctionRef<void(int index, int thread)>;
  using EpisodeKernel = std::function<void(const EpisodeJob&)>;

  virtual ~Engine() = default;

  [[nodiscard]] virtual Backend backend() const = 0;
  /// The cudaStream_t, or null.
  [[nodiscard]] virtual void* stream() const = 0;

  /// Both throw InputError, with the amount, if there is not that much memory. The first checks a
  /// total, for a back end whose allocations could each succeed without the room for them all.
  virtual void require_room(std::size_t /*bytes*/) {}
  virtual Buffer allocate(std::size_t bytes, Access access) = 0;
  virtual void upload(const Buffer& buffer) = 0;
  virtual void download(const Buffer& buffer) = 0;
  virtual void wait() = 0;

  /// Runs a caller's function with the engine's GPU, if it has one, as the current device.
  virtual void on_device(FunctionRef<void()> function) { function(); }

  /// Runs a loop on the host's cores, and returns when it is done. A task must not throw.
  virtual void on_host(int count, HostTask task) = 0;
  /// Call it at set-up, before `on_host`. A loop of that length has `thread` below the result.
  virtual int host_threads(int count) = 0;

  /// Returns a function that repeats `work` without allocating. On a GPU that is one CUDA graph.
  virtual Work record(Work work) = 0;

  virtual std::unique_ptr<Stages> make_stages(const SearchView& search, const Pricing& pricing) = 0;
  virtual EpisodeKernel make_episode_kernel(const ModelType& model,
                                            const NetworkShape& network) = 0;
};

}  // namespace cem::detail
