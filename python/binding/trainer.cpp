#include "cem/trainer.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>

#include "binding/episodes.hpp"
#include "binding/model.hpp"
#include "binding/options.hpp"
#include "binding/policy.hpp"
#include "binding/turns.hpp"
#include "cem/page.hpp"
#include "cem/system.hpp"
#include "training/scaling.hpp"

namespace cem::python {
namespace {

nb::object fields_of(const std::optional<Validation>& validation) {
  if (!validation) return nb::none();
  return nb::make_tuple(validation->cost, validation->success_rate, validation->violation);
}

Record record_of(const TrainingProgress& progress) {
  Record record;
  record["iteration"] = progress.iteration;
  record["cost"] = progress.cost;
  record["spread"] = progress.spread;
  record["validation"] = fields_of(progress.validation);
  return record;
}

Record record_of(const TrainingResult& result) {
  Record record;
  record["policy"] = python::record_of(result.policy);
  record["score"] = python::record_of(result.score);
  record["iterations"] = result.iterations;
  record["converged"] = result.converged;
  record["validation"] = fields_of(result.validation);
  record["stopped"] = result.stopped ? nb::cast(name_of(*result.stopped)) : nb::none();
  return record;
}

class Training {
 public:
  /// `origin` is nothing, a policy or a checkpoint.
  template <class... Origin>
  Training(std::shared_ptr<const AnyModel> model, const TrainerOptions& options,
           const Origin&... origin)
      : model_(std::move(model)),
        trainer_(without_gil([&] { return AnyTrainer(*model_, options, origin...); })) {}

  Record step() { return record_of(in_turn(&AnyTrainer::step)); }
  Record result() { return record_of(in_turn(&AnyTrainer::result)); }
  bool done() { return in_turn(&AnyTrainer::done); }
  void interrupt() { in_turn(&AnyTrainer::interrupt); }
  Checkpoint checkpoint() { return in_turn(&AnyTrainer::checkpoint); }
  Record options() { return as_keywords(in_turn(&AnyTrainer::options)); }

  /// `report` may use the trainer, as it may between steps.
  Record run_with_page(nb::handle report) {
    Page page(*model_, model_->name());
    std::unique_lock turn(turns_);
    const auto between_steps = [&](const TrainingProgress& progress) {
      const WithGilAgain acquired;
      turn.unlock();
      call_back(report, record_of(progress));
      turn.lock();
    };
    Record record = record_of(without_gil([&] { return page.train(trainer_, between_steps); }));
    record["page"] = page.html();
    return record;
  }

 private:
  template <class Method>
  std::decay_t<std::invoke_result_t<Method, AnyTrainer&>> in_turn(Method method) {
    const std::scoped_lock turn(turns_);
    return without_gil([&] { return (trainer_.*method)(); });
  }

  Turns turns_;
  std::shared_ptr<const AnyModel> model_;
  AnyTrainer trainer_;
};

TrainerOptions options_for(const Model& model, const Record& keywords) {
  return with_keywords(train_defaults(*model.frozen()), keywords);
}

}  // namespace

void bind_trainer(nb::module_& module) {
  using namespace nb::literals;
  const nb::call_guard<WithoutGil> released;
  nb::class_<Checkpoint>(module, "Checkpoint",
                         "All that a trainer needs to go on exactly where another left off.")
      .def_static("load", &Checkpoint::load, "file"_a, released)
      .def("save", &Checkpoint::save, "file"_a, released, "Replaces the file whole or not at all.")
      .def_ro("iteration", &Checkpoint::iteration)
      .def_prop_ro("options", [](const Checkpoint& self) { return as_keywords(self.options); });

  module.def("input_scaling", [](const Floats& observations, std::size_t size) {
    const Policy::Input input = detail::input_scaling(span_of(observations), size);
    return std::vector{input.offset, input.scale};
  });

  nb::class_<Training>(module, "Training")
      .def("__init__",
           [](Training* self, const Model& model, const Record& keywords) {
             new (self) Training(model.frozen(), options_for(model, keywords));
           })
      .def("__init__",
           [](Training* self, const Model& model, const Record& keywords, const Record& policy) {
             new (self) Training(model.frozen(), options_for(model, keywords), policy_from(policy));
           })
      .def("__init__",
           [](Training* self, const Model& model, const Record& keywords, const Checkpoint& from) {
             new (self) Training(model.frozen(), with_keywords(from.options, keywords), from);
           })
      .def("step", &Training::step)
      .def("result", &Training::result)
      .def("done", &Training::done)
      .def("interrupt", &Training::interrupt)
      .def("checkpoint", &Training::checkpoint)
      .def("options", &Training::options)
      .def("run_with_page", &Training::run_with_page);
}

}  // namespace cem::python
