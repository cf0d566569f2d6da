#pragma once

// Builds a ModelType from a model's struct. Compiled once for each model, by cemkit_add_model.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "cem/detail/model_type.hpp"
#include "cem/detail/simulate.hpp"

namespace cem::detail {

/// Calls `visit(name, number)` on each number inside `value`, with names such as `goal.x`, `q[2]`.
/// A table is visited itself, and then for the numbers that it lists.
template <class X, class Visitor>
void for_each_named_number(X& value, const std::string& name, const Visitor& visit) {
  constexpr bool is_table = std::is_base_of_v<Table, X>;
  if constexpr (is_table) visit(name, value);
  if constexpr (HasFields<X>) {
    if constexpr (!is_table) X::cem_fields_must_list_every_member(value);
    std::string_view rest = X::cem_field_names;
    const auto next_name = [&] {
      rest.remove_prefix(rest.find_first_not_of(", "));
      const std::string field(rest.substr(0, rest.find_first_of(", ")));
      rest.remove_prefix(field.size());
      return name.empty() ? field : name + "." + field;
    };
    value.cem_visit_fields(
        [&](auto&... fields) { (for_each_named_number(fields, next_name(), visit), ...); });
  } else if constexpr (array_length<X> != 0) {
    for (std::size_t i = 0; i < array_length<X>; ++i) {
      for_each_named_number(value[i], name + "[" + std::to_string(i) + "]", visit);
    }
  } else if constexpr (!is_table) {
    visit(name, value);
  }
}

template <class Struct>
std::vector<std::string> number_names() {
  static_assert(HasFields<Struct>, "State, Control, Noise and an observation each need CEM_FIELDS");
  std::vector<std::string> names;
  Struct value{};
  for_each_named_number(value, "", [&]<class Number>(const std::string& name, Number& /*number*/) {
    static_assert(
        std::is_same_v<Number, Single>,
        "every member of State, Control, Noise, an observation and a cost must be made of T");
    names.push_back(name);
  });
  return names;
}

template <class Number>
Field describe_number(const std::string& name, std::size_t offset) {
  static_assert(
      Plain<Number>,
      "a model's fields must be numbers, Grids, Paths, Mlps, or arrays or CEM_FIELDS structs of "
      "those: a pointer would send a host address to the GPU");
  return {
      name,
      offset,
      std::is_integral_v<Number>,
      static_cast<double>(std::numeric_limits<Number>::lowest()),
      static_cast<double>(std::numeric_limits<Number>::max()),
      [](const void* field) { return static_cast<double>(*static_cast<const Number*>(field)); },
      [](void* field, double value) { *static_cast<Number*>(field) = static_cast<Number>(value); }};
}

template <class Kind>
TableField describe_table(const std::string& name, std::size_t offset) {
  TableField field{name, offset,
                   [](const Table& table) { static_cast<const Kind&>(table).check(); },
                   [](Table& table, const char* file) { static_cast<Kind&>(table).load(file); }};
  if constexpr (std::is_base_of_v<MlpTable, Kind>) {
    field.members = [](const Table& table) { return static_cast<const Kind&>(table).members(); };
  }
  return field;
}

template <class Model>
void describe_fields(ModelType& type) {
  static_assert(HasFields<Model> || std::is_empty_v<Model>, "a model needs CEM_FIELDS");
  if constexpr (HasFields<Model>) {
    const auto model = std::make_unique<Model>();
    for_each_named_number(*model, "", [&]<class Member>(const std::string& name, Member& member) {
      const std::size_t offset =
          reinterpret_cast<char*>(&member) - reinterpret_cast<char*>(model.get());
      if constexpr (std::is_base_of_v<Table, Member>) {
        type.tables.push_back(describe_table<Member>(name, offset));
      } else {
        type.fields.push_back(describe_number<Member>(name, offset));
      }
    });
  }
}

template <class Model>
struct HostFunctions {
  using State = StateOf<Model, Single>;
  using Control = ControlOf<Model, Single>;

  template <class Struct>
  static void store(const Struct& value, float* to) {
    disassemble(value, [&](int i, const Single& number) { number.store(to + i); });
  }

  static void bounds(const void* model, Range* ranges) {
    const ControlOf<Model, Range> bounds = call_bounds(*static_cast<const Model*>(model));
    disassemble(bounds, [&](int i, float limit) {
      (i % 2 == 0 ? ranges[i / 2].low : ranges[i / 2].high) = limit;
    });
  }

  static void observe(const void* model, const float* state, float* observation) {
    store(call_observe(*static_cast<const Model*>(model), load_struct<State>(state)), observation);
  }

  [[gnu::flatten]] static void simulate(const void* data, const Simulation& simulation,
                                        const Controller* controller, float* record) {
    const auto control_at = [&](int step, const State& state, const auto& /*observation*/) {
      if (controller == nullptr) return following<Model, Single>(simulation.controls)(step);
      float numbers[state_size<Model>];
      float control[control_size<Model>];
      store(state, numbers);
      (*controller)(step, numbers, control);
      return load_struct<Control>(control);
    };
    detail::simulate<Single>(*static_cast<const Model*>(data), simulation,
                             {static_cast<std::uint32_t>(simulation.episode), 0}, control_at,
                             record, 1);
  }
};

template <class Model>
ModelType describe(const char* name, const std::array<const CpuRollouts*, 3>& cpu,
                   const char* gpu_source) {
  static_assert(!std::is_polymorphic_v<Model> && alignof(Model) <= alignof(std::max_align_t),
                "a model must be a plain struct");
  using Host = HostFunctions<Model>;
  ModelType type;
  type.name = name;
  type.size = sizeof(Model);
  describe_fields<Model>(type);
  type.copy = [](const void* model) -> std::shared_ptr<void> {
    return std::make_shared<Model>(*static_cast<const Model*>(model));
  };
  type.state_names = number_names<typename Host::State>();
  type.control_names = number_names<typename Host::Control>();
  type.observation_names = number_names<decltype(call_observe(Model{}, typename Host::State{}))>();
  if constexpr (has_Noise<Model>) {
    type.noise_size = static_cast<int>(number_names<NoiseOf<Model, Single>>().size());
  }
  if constexpr (term_count < Model >> 0) type.term_names = number_names<CostOf<Model>>();
  if constexpr (has_draw<Model>) {
    type.draw = [](const void* model, const float* state, Canvas& canvas) {
      static_cast<const Model*>(model)->draw(load_struct<StateOf<Model, float>>(state), canvas);
    };
  }
  type.has_start = has_start<Model>;
  type.has_success = has_success<Model>;
  type.has_final_cost = has_final_cost<Model>;
  type.has_violation = has_violation<Model>;
  type.has_randomize = has_randomize<Model>;
  if constexpr (has_choices<Model>) {
    static_assert(choice_count<Model> >= 2 && choice_count<Model> <= most_choices,
                  "choices must be: std::array<float, N> choices() const, with N from 2 to 256");
    type.choice_count = choice_count<Model>;
    type.choices = [](const void* model, float* values) {
      for (const float choice : static_cast<const Model*>(model)->choices()) *values++ = choice;
    };
  }
  if constexpr (has_done<Model>) {
    type.done = [](const void* model, const float* state) {
      return any(static_cast<const Model*>(model)->done(load_struct<typename Host::State>(state)));
    };
  }
  type.dt = [](const void* model) { return step_seconds(*static_cast<const Model*>(model)); };
  if constexpr (has_plan_defaults<Model>) Model::plan_defaults(type.plan_defaults);
  if constexpr (has_train_defaults<Model>) Model::train_defaults(type.train_defaults);
  if constexpr (has_steps<Model>) {
    type.steps = [](const void* model) {
      return std::int64_t{static_cast<const Model*>(model)->steps};
    };
  }
  type.bounds = Host::bounds;
  type.observe = Host::observe;
  type.simulate = Host::simulate;
  type.cpu.at = [cpu](std::size_t instruction_set) { return cpu.at(instruction_set); };
  type.gpu_source = gpu_source;
  return type;
}

}  // namespace cem::detail
