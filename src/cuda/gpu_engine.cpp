#include "cuda/gpu_engine.hpp"

#include <algorithm>
#include <optional>
#include <type_traits>

#include "cpu/thread_pool.hpp"
#include "cuda/cubin_cache.hpp"
#include "cuda/gpu.hpp"
#include "cuda/kernel_names.hpp"
#include "kernels/kernels.hpp"

namespace cem::detail {
namespace {

// These go to kernels that NVRTC compiles. It puts a derived struct's members in the padding of its
// base, and GCC 11 does not.
static_assert(std::is_standard_layout_v<PricingLaunch> && std::is_standard_layout_v<EpisodeJob>);

class GpuStages final : public Stages {
 public:
  GpuStages(Gpu& gpu, const SearchView& search, const Pricing& pricing)
      : gpu_(gpu), search_(search), count_(search.problems * search.samples) {
    provide_tables(search_, [&](Tiles& table) {
      table.data = allocate<float>(search.problems * table.floats_per_problem());
    });
    normals_ = search_.candidates;
    ranking_ = {allocate<std::uint32_t>(count_), allocate<int>(count_), search.samples};
    sort_ = gpu.make_sort(ranking_.keys, ranking_.order, count_);
    // Colouring works in place, but threads that correlate read each other's rows.
    if (search.covariance != nullptr) {
      normals_.data = allocate<float>(search.problems * normals_.floats_per_problem());
      exact_factor_ = allocate<double>(search.entry(search.problems, 0, 0));
    }
    if (const ModelType* model = pricing.model) {
      rollout_ = gpu.load(checked_source(*model).c_str(),
                          pricing_kernel_name(model->name, pricing.network));
    }
  }

  void sample(int iteration) override {
    draw(iteration);
    run(RowsKernel{search_.controls, search_.problems, search_.rows});
  }

  void draw(int iteration) {
    run(SampleKernel{search_, normals_, iteration});
    if (search_.covariance != nullptr) run(CorrelateKernel{search_, normals_, iteration});
    if (search_.colour != nullptr || search_.plan.shaped)
      run(PlanShapeKernel{search_, normals_, iteration});
  }

  void sample_and_price(int iteration) override {
    draw(iteration);
    if (search_.noise.rows > 0) run(NoiseKernel{search_, iteration});
    const Share share = share_.value_or(Share{0, search_.problems * search_.prices.tiles()});
    const PricingLaunch job{{search_, iteration}, share.first, share.end};
    rollout_(cover(search_.samples, search_.scenarios(), search_.problems), &job);
    if (share_) run(CostKeyKernel{search_, ranking_, iteration, false});
  }

  void price_only(Share share) override { share_ = share; }

  void select(int iteration) override {
    run(CostKeyKernel{search_, ranking_, iteration, share_.has_value()});
    sort_();
    if (search_.constrained()) {
      run(ViolationKeyKernel{search_, ranking_});
      sort_();
    }
    if (search_.problems > 1) {
      run(ProblemKeyKernel{ranking_, count_});
      sort_();
    }
    run(StandingKernel{search_, ranking_, iteration});
  }

  void refit(int iteration) override {
    run(RefitKernel{search_, ranking_, iteration});
    if (search_.covariance == nullptr) return;
    run(CovarianceKernel{search_, ranking_, iteration});
    run(CholeskyKernel{search_, exact_factor_});
  }

 private:
  template <class Item>
  Item* allocate(std::size_t count) {
    return reinterpret_cast<Item*>(memory_.emplace_back(gpu_.allocate(count * sizeof(Item))).get());
  }

  template <class Kernel>
  void run(const Kernel& kernel) {
    gpu_.call([&] { launch(kernel, gpu_.stream()); });
  }

  Gpu& gpu_;
  SearchView search_;
  int count_;
  std::optional<Share> share_;
  std::vector<std::shared_ptr<std::byte>> memory_;
  Tiles normals_{};
  Ranking ranking_{};
  double* exact_factor_ = nullptr;
  Gpu::Work sort_;
  Gpu::RolloutKernel rollout_;
};

class GpuEngine final : public Engine {
 public:
  GpuEngine(const ComputeOptions& options, int threads)
      : gpu_(static_cast<CUstream_st*>(options.cuda_stream), options.kernel_cache),
        threads_(threads) {}

  [[nodiscard]] Backend backend() const override { return Backend::cuda; }
  [[nodiscard]] void* stream() const override { return gpu_.stream(); }

  Buffer allocate(std::size_t bytes, Access access) override {
    Buffer buffer{nullptr, gpu_.allocate(bytes), bytes};
    if (access == Access::host_too) buffer.host = gpu_.allocate_pinned(bytes);
    return buffer;
  }
  void upload(const Buffer& buffer) override {
    gpu_.copy(buffer.device.get(), buffer.host.get(), buffer.bytes);
  }
  void download(const Buffer& buffer) override {
    gpu_.copy(buffer.host.get(), buffer.device.get(), buffer.bytes);
  }
  void wait() override { gpu_.wait(); }
  void on_device(FunctionRef<void()> function) override { gpu_.on_device(function); }
  int host_threads(int count) override {
    pool_ = std::make_unique<ThreadPool>(std::min(threads_, count));
    return pool_->size();
  }
  void on_host(int count, HostTask task) override { pool_->for_each(count, task); }
  Work record(Work work) override { return gpu_.record(work); }

  std::unique_ptr<Stages> make_stages(const SearchView& search, const Pricing& pricing) override {
    return std::make_unique<GpuStages>(gpu_, search, pricing);
  }

  EpisodeKernel make_episode_kernel(const ModelType& model, const NetworkShape& network) override {
    return [kernel =
                gpu_.load(checked_source(model).c_str(), episode_kernel_name(model.name, network))](
               const EpisodeJob& job) { kernel(cover(job.episodes, 1, 1), &job); };
  }

 private:
  Gpu gpu_;
  int threads_;
  std::unique_ptr<ThreadPool> pool_;  // only a batch has work for more than one thread
};

}  // namespace

void compile_into_cache(const ModelType& model, int architecture, const std::string& folder) {
  require_nvrtc_support(architecture);
  store_cubin(
      rollout_program(checked_source(model), pricing_kernel_name(model.name, {}), architecture),
      folder);
}

std::string probe_gpu() { return Gpu::probe(); }

void take_gpu(int turn) { Gpu::take(turn); }

std::unique_ptr<Engine> make_gpu_engine(const ComputeOptions& options, int threads) {
  return std::make_unique<GpuEngine>(options, threads);
}

}  // namespace cem::detail
