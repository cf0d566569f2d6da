#include <memory>

#include "base/text.hpp"
#include "binding/common.hpp"
#include "cem/error.hpp"
#include "cem/system.hpp"

namespace cem::python {
namespace {

/// A message may quote a file or a compiler, in bytes that are not UTF-8.
template <class Exception>
nb::handle bind_error(nb::module_& module, const char* name, const char* doc, nb::handle bases) {
  PyObject* type = PyErr_NewExceptionWithDoc(detail::concat("cemkit._core.", name).c_str(), doc,
                                             bases.ptr(), nullptr);
  module.attr(name) = nb::handle(type);
  const auto translate = [](const std::exception_ptr& thrown, void* python_type) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Exception& error) {
      const nb::object message = nb::bytes(error.what()).attr("decode")("utf-8", "replace");
      PyErr_SetObject(static_cast<PyObject*>(python_type), message.ptr());
    }
  };
  nb::register_exception_translator(translate, type);
  return type;
}

Record info() {
  const GpuStatus gpu = without_gil(gpu_status);
  Record result;
  result["version"] = version();
  result["cuda"] = gpu.available;
  result["gpu"] = gpu.description;
  result["instruction_set"] = name_of(widest_instruction_set());
  result["cores"] = available_cores();
  return result;
}

}  // namespace

Output array_of(std::vector<float> numbers, std::initializer_list<std::size_t> shape) {
  using Storage = std::vector<float>;
  auto storage = std::make_unique<Storage>(std::move(numbers));
  const nb::capsule owner(storage.get(),
                          [](void* owned) noexcept { delete static_cast<Storage*>(owned); });
  return {storage.release()->data(), shape, owner};
}

Output copy_of(std::span<const float> numbers) {
  return array_of({numbers.begin(), numbers.end()}, {numbers.size()});
}

Output rows_of(std::span<const float> numbers, std::size_t width) {
  return array_of({numbers.begin(), numbers.end()},
                  {width == 0 ? 0 : numbers.size() / width, width});
}

}  // namespace cem::python

NB_MODULE(_core, module) {
  using namespace cem::python;
  nb::set_leak_warnings(false);
  const nb::handle error = bind_error<cem::Error>(
      module, "Error", "Something failed while running.", PyExc_RuntimeError);
  bind_error<cem::InputError>(module, "InputError",
                              "An argument or a file was refused, and nothing has changed.",
                              nb::make_tuple(error, nb::handle(PyExc_ValueError)));
  module.def("version", cem::version);
  module.def("info", info, "What this build and this machine offer.");
  module.def("find_name", cem::detail::find_name);
  bind_model(module);
  bind_policy(module);
  bind_simulator(module);
  bind_planner(module);
  bind_trainer(module);
  bind_optimizer(module);
  bind_episodes(module);
}
