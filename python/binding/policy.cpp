#include "binding/policy.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include "base/text.hpp"
#include "cem/system.hpp"

namespace cem::python {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

std::vector<float> floats_in(nb::handle array) { return vector_of(nb::cast<Floats>(array)); }

Policy::Layer layer_from(nb::handle layer) {
  Policy::Layer result{.weight = {},
                       .bias = floats_in(layer.attr("bias")),
                       .activation = detail::parse_enum<Activation>(
                           "activation", nb::str(layer.attr("activation")).c_str())};
  for (const nb::handle row : layer.attr("weight")) result.weight.push_back(floats_in(row));
  return result;
}

/// Has an actor of its own, so other threads may run meanwhile.
Output act_on_rows(const Record& record, const Floats& observations) {
  const Policy policy = policy_from(record);
  const std::size_t rows = observations.ndim() == 2 ? observations.shape(0) : 0;
  std::vector<float> controls;
  without_gil([&] {
    Actor actor(policy);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t width = observations.shape(1);
      const auto control = actor.act(span_of(observations).subspan(row * width, width));
      controls.insert(controls.end(), control.begin(), control.end());
    }
  });
  return array_of(std::move(controls), {rows, policy.control_size()});
}

}  // namespace

Policy policy_from(const Record& record) {
  Policy policy;
  policy.task = nb::cast<std::string>(record["task"]);
  policy.fields = nb::cast<decltype(policy.fields)>(record["fields"]);
  policy.tables = nb::cast<decltype(policy.tables)>(record["tables"]);
  policy.input = {floats_in(record["input_offset"]), floats_in(record["input_scale"])};
  for (const nb::handle layer : record["layers"]) policy.layers.push_back(layer_from(layer));
  policy.output = {floats_in(record["output_offset"]), floats_in(record["output_scale"]),
                   floats_in(record["low"]), floats_in(record["high"]),
                   floats_in(record["choices"])};
  return policy;
}

Record record_of(const Policy& policy) {
  nb::list layers;
  for (const Policy::Layer& layer : policy.layers)
    layers.append(nb::make_tuple(layer.weight, layer.bias, name_of(layer.activation)));
  Record record;
  record["task"] = policy.task;
  record["fields"] = policy.fields;
  record["tables"] = policy.tables;
  record["input_offset"] = policy.input.offset;
  record["input_scale"] = policy.input.scale;
  record["layers"] = layers;
  record["output_offset"] = policy.output.offset;
  record["output_scale"] = policy.output.scale;
  record["low"] = policy.output.low;
  record["high"] = policy.output.high;
  record["choices"] = policy.output.choices;
  return record;
}

void bind_policy(nb::module_& module) {
  // One observation takes less time than handing over the GIL, which also guards the actor.
  nb::class_<Actor>(module, "Actor")
      .def("__init__",
           [](Actor* self, const Record& policy) { new (self) Actor(policy_from(policy)); })
      .def("act", [](Actor& actor, const Floats& observation) {
        return copy_of(actor.act(span_of(observation)));
      });
  module.def("act_on_rows", act_on_rows);
  module.def("load_policy", [](const fs::path& file) {
    return record_of(without_gil([&] { return Policy::load(file); }));
  });
  module.def("save_policy", [](const Record& record, const fs::path& file) {
    without_gil([&, policy = policy_from(record)] { policy.save(file); });
  });
  module.def("export_c", [](const Record& record, const fs::path& file, const std::string& prefix,
                            const Names& inputs, const Names& outputs) {
    without_gil([&, policy = policy_from(record)] {
      export_c(policy, file, {prefix, inputs, outputs});
    });
  });
}

}  // namespace cem::python
