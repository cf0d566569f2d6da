#include "binding/model.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>

#include <algorithm>

#include "base/require.hpp"
#include "binding/policy.hpp"
#include "cem/any_mpc.hpp"
#include "cem/check.hpp"
#include "cem/grid.hpp"
#include "cem/load.hpp"
#include "cem/mlp.hpp"
#include "cem/path.hpp"
#include "cem/tasks/list.hpp"
#include "model/table_access.hpp"
#include "training/resume.hpp"

namespace cem::python {
namespace {

using namespace detail;
namespace fs = std::filesystem;
using Pairs = std::vector<std::pair<std::string, std::string>>;

std::string_view kind_of(const ModelType& type, const TableField& table) {
  if (table.members != nullptr) return "Mlp";
  return std::ranges::count(type.fields, table.name + ".closed", &Field::name) > 0 ? "Path"
                                                                                   : "Grid";
}

/// Calls `change` on a table, which must be of that kind.
template <class Kind, class Change>
void edit_table(Model& model, std::string_view name, std::string_view kind, const Change& change) {
  const ModelRef target = model.edit();
  const std::vector<TableField>& tables = target.type().tables;
  std::vector<std::string> names(tables.size());
  std::ranges::transform(tables, names.begin(), &TableField::name);
  const TableField& field = tables[find_name("table", name, names)];
  if (const std::string_view wanted = kind_of(target.type(), field); kind != wanted)
    refuse(concat("the type of ", name), kind, wanted);
  Table& table = TableAccess::in(const_cast<void*>(target.data()), field);
  with_context(concat("field ", quote(name)), [&] { change(static_cast<Kind&>(table)); });
}

void assign_grid(Model& model, std::string_view name, const Floats& cells, int columns) {
  edit_table<Grid>(model, name, "Grid", [&](Grid& grid) { grid.assign(span_of(cells), columns); });
}

void assign_path(Model& model, std::string_view name, const Floats& rows) {
  std::vector<Path::Point> points(rows.size() / 3);
  const float* next = rows.data();
  for (Path::Point& point : points) point = {*next++, *next++, *next++};
  edit_table<Path>(model, name, "Path", [&](Path& path) { path.assign(points); });
}

void assign_mlp(Model& model, std::string_view name, const std::vector<Record>& records) {
  std::vector<Policy> members(records.size());
  std::ranges::transform(records, members.begin(), policy_from);
  edit_table<MlpTable>(model, name, "Mlp", [&](MlpTable& mlp) { mlp.assign(members); });
}

Record fields_of(const Model& model) {
  const Field* field = ModelRef(*model.frozen()).type().fields.data();
  Record result;
  for (const auto& [name, value] : model->fields()) {
    const nb::object number = nb::cast(value);
    result[name.c_str()] = field++->whole ? number.attr("__int__")() : number;
  }
  return result;
}

Model built_in(std::string_view name) {
  const std::vector<tasks::Task> all = tasks::all();
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), [](const auto& task) { return task.model.name(); });
  return Model(all[find_name("task", name, names)].model);
}

Pairs list_tasks() {
  Pairs result;
  for (const tasks::Task& task : tasks::all()) result.emplace_back(task.model.name(), task.summary);
  return result;
}

Pairs check_model(const Model& model) {
  constexpr std::array kinds{"bad_field", "not_finite", "constant_start", "idle_control",
                             "disagreement"};
  Pairs result;
  for (const Finding& found : without_gil([now = model.frozen()] { return check(*now); }))
    result.emplace_back(kinds.at(static_cast<std::size_t>(found.kind)), found.message);
  return result;
}

}  // namespace

void bind_model(nb::module_& module) {
  const nb::call_guard<WithoutGil> released;
  nb::class_<Model>(module, "Model")
      .def("name", [](const Model& model) { return model->name(); })
      .def("is_task", [](const Model& model,
                         std::string_view stored) { return is_same_task(model->name(), stored); })
      .def("state_names", [](const Model& model) { return model->state_names(); })
      .def("control_names", [](const Model& model) { return model->control_names(); })
      .def("observation_names", [](const Model& model) { return model->observation_names(); })
      .def("term_names",
           [](const Model& model) { return ModelRef(*model.frozen()).type().term_names; })
      .def("fields", fields_of)
      .def("tables", [](const Model& model) { return model->tables(); })
      .def("set",
           [](Model& model, std::string_view name, double value) { model.edit().set(name, value); })
      .def("load", [](Model& model, std::string_view table,
                      const fs::path& file) { model.edit().load(table, file); })
      .def("assign_grid", assign_grid)
      .def("assign_path", assign_path)
      .def("assign_mlp", assign_mlp)
      .def("check", check_model)
      .def("compile_ahead", [](const Model& model, int architecture, const fs::path& folder) {
        without_gil([&, now = model.frozen()] { compile_ahead(*now, architecture, folder); });
      });
  module.def("tasks", list_tasks);
  module.def("built_in", built_in);
  module.def(
      "load_header",
      [](const fs::path& header, const std::string& type, const std::vector<fs::path>& folders) {
        return Model(load_model(header, {type, folders}));
      },
      released);
  module.def(
      "load_source",
      [](std::string_view source, const std::string& type, const std::string& name) {
        return Model(AnyModel(load_model_source(source, {.type = type}), name));
      },
      released);
}

}  // namespace cem::python
