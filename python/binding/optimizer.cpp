#include "cem/optimizer.hpp"

#include <nanobind/stl/tuple.h>

#include "binding/options.hpp"
#include "binding/turns.hpp"
#include "cem/system.hpp"

namespace cem::python {
namespace {

auto members_of(Optimizer::Snapshot& snapshot) {
  auto& [mean, stddev, covariance, factor, best, best_cost, invalid, iterations, converged, asked] =
      snapshot;
  return std::tie(mean, stddev, covariance, factor, best, best_cost, invalid, iterations, converged,
                  asked);
}

class Search {
 public:
  Search(const Floats& mean, const Floats& stddev, const Record& keywords)
      : options_(with_keywords(OptimizerOptions(), keywords)),
        optimizer_(
            without_gil([&] { return Optimizer(vector_of(mean), vector_of(stddev), options_); })) {}

  auto ask() {
    const std::scoped_lock turn(turns_);
    const std::span<const float> rows = without_gil([&] { return optimizer_.ask(); });
    const std::size_t width = optimizer_.mean().size();
    // NumPy's copy is several times faster for a large array, as it asks for huge pages.
    return Output(const_cast<float*>(rows.data()), {rows.size() / width, width})
        .cast(nb::rv_policy::copy);
  }

  bool tell(const Input<double>& costs) {
    const std::scoped_lock turn(turns_);
    return without_gil([&] { return optimizer_.tell(span_of(costs)); });
  }

  template <auto Getter>
  auto get() {
    const std::scoped_lock turn(turns_);
    return (optimizer_.*Getter)();
  }

  template <auto Getter>
  Output copy() {
    const std::scoped_lock turn(turns_);
    return copy_of((optimizer_.*Getter)());
  }

  [[nodiscard]] Record options() const { return as_keywords(options_); }

  nb::object snapshot() {
    Optimizer::Snapshot snapshot = get<&Optimizer::snapshot>();
    return nb::cast(members_of(snapshot), nb::rv_policy::copy);
  }

  void restore(nb::handle members) {
    Optimizer::Snapshot snapshot;
    const auto read = [&]<class... Members>(Members&... targets) {
      std::tie(targets...) = nb::cast<std::tuple<Members...>>(members);
    };
    std::apply(read, members_of(snapshot));
    const std::scoped_lock turn(turns_);
    optimizer_.restore(snapshot);
  }

 private:
  Turns turns_;
  OptimizerOptions options_;
  Optimizer optimizer_;
};

}  // namespace

void bind_optimizer(nb::module_& module) {
  nb::class_<Search>(module, "Search")
      .def(nb::init<const Floats&, const Floats&, const Record&>())
      .def("ask", &Search::ask)
      .def("tell", &Search::tell)
      .def("mean", &Search::copy<&Optimizer::mean>)
      .def("stddev", &Search::copy<&Optimizer::stddev>)
      .def("best", &Search::copy<&Optimizer::best>)
      .def("covariance", &Search::get<&Optimizer::covariance>)
      .def("best_cost", &Search::get<&Optimizer::best_cost>)
      .def("invalid", &Search::get<&Optimizer::invalid>)
      .def("iterations", &Search::get<&Optimizer::iterations>)
      .def("converged", &Search::get<&Optimizer::converged>)
      .def("done", &Search::get<&Optimizer::done>)
      .def("backend", [](Search& self) { return name_of(self.get<&Optimizer::backend>()); })
      .def("options", &Search::options)
      .def("snapshot", &Search::snapshot)
      .def("restore", &Search::restore);
}

}  // namespace cem::python
