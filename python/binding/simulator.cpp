#include "binding/simulator.hpp"

#include <nanobind/stl/pair.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "base/require.hpp"

#ifdef CEM_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace cem::python {
namespace {

using namespace detail;

#ifdef CEM_HAS_CUDA
void require_success(cudaError_t status) {
  if (status != cudaSuccess) throw Error(concat("CUDA: ", cudaGetErrorString(status)));
}

int current_gpu() {
  int device = 0;
  require_success(cudaGetDevice(&device));
  return device;
}

void wait_for(void* stream) {
  require_success(
      without_gil([&] { return cudaStreamSynchronize(static_cast<cudaStream_t>(stream)); }));
}

void copy_to_gpu(const float* from, std::size_t count, float* to, void* stream) {
  require_success(cudaMemcpyAsync(to, from, count * sizeof(float), cudaMemcpyDefault,
                                  static_cast<cudaStream_t>(stream)));
  wait_for(stream);  // before the source's owner may reuse it
}
#else
// Such a build has no batch on a GPU.
int current_gpu() { return 0; }
void wait_for(void* /*stream*/) {}
void copy_to_gpu(const float* /*from*/, std::size_t /*count*/, float* /*to*/, void* /*stream*/) {}
#endif

/// A PlanBatch that Python may hold on to for longer than it is valid.
class Batch {
 public:
  using Tensor = nb::ndarray<float>;
  using Costs = nb::ndarray<const float, nb::c_contig, nb::ndim<1>>;

  explicit Batch(const PlanBatch& batch) : batch_(batch) {}
  void expire() { batch_.reset(); }

  [[nodiscard]] int samples() const { return batch().samples; }
  [[nodiscard]] bool on_gpu() const { return batch().backend == Backend::cuda; }
  [[nodiscard]] std::uintptr_t stream() const {
    return reinterpret_cast<std::uintptr_t>(batch().stream);
  }
  /// As DLPack numbers it.
  [[nodiscard]] std::pair<int, int> device() const {
    if (on_gpu()) return {nb::device::cuda::value, current_gpu()};
    return {nb::device::cpu::value, 0};
  }

  void wait() const {
    if (on_gpu()) wait_for(batch().stream);
  }

  [[nodiscard]] Output copy_controls() const {
    if (on_gpu()) throw Error("the controls are on the GPU");
    const auto [samples, horizon, controls] = shape();
    const float* first = batch().controls;
    return array_of({first, first + samples * horizon * controls}, {samples, horizon, controls});
  }

  /// A DLPack capsule of the planner's own memory.
  [[nodiscard]] nb::object lend_controls() const {
    const auto [type, id] = device();
    const Tensor tensor(const_cast<float*>(batch().controls), 3, shape().data(), {}, nullptr,
                        nb::dtype<float>(), type, id);
    return nb::cast(tensor, nb::rv_policy::reference);
  }

  void write_costs(nb::handle array) const {
    Costs costs;
    if (!nb::try_cast(array, costs, false) || static_cast<int>(costs.size()) != samples()) {
      refuse("what the function returned", "another array",
             "a contiguous one of float32, of shape (", samples(), ",)");
    }
    if (on_gpu()) return copy_to_gpu(costs.data(), costs.size(), batch().costs, batch().stream);
    if (costs.device_type() != nb::device::cpu::value)
      refuse("the costs' memory", "a device's", "the host's on the CPU back end");
    std::copy_n(costs.data(), costs.size(), batch().costs);
  }

 private:
  [[nodiscard]] const PlanBatch& batch() const {
    if (!batch_) throw Error("the controls can be used only until the function returns");
    return *batch_;
  }

  [[nodiscard]] std::array<std::size_t, 3> shape() const {
    return {static_cast<std::size_t>(batch().samples), static_cast<std::size_t>(batch().horizon),
            static_cast<std::size_t>(batch().control_size)};
  }

  std::optional<PlanBatch> batch_;
};

}  // namespace

void price_in_python(nb::handle price, const PlanBatch& batch) {
  const WithGilAgain acquired;
  const nb::object lent = nb::cast(Batch(batch));
  const std::unique_ptr<Batch, void (*)(Batch*)> expiry(nb::inst_ptr<Batch>(lent),
                                                        [](Batch* used) { used->expire(); });
  call_back(price, lent);
}

void bind_simulator(nb::module_& module) {
  nb::class_<Batch>(module, "Batch")
      .def("samples", &Batch::samples)
      .def("on_gpu", &Batch::on_gpu)
      .def("stream", &Batch::stream)
      .def("device", &Batch::device)
      .def("wait", &Batch::wait)
      .def("copy_controls", &Batch::copy_controls)
      .def("lend_controls", &Batch::lend_controls)
      .def("write_costs", &Batch::write_costs);
}

}  // namespace cem::python
