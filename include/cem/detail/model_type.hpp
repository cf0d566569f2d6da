#pragma once

// The narrow waist: all that the compiled core knows of a model.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cem/canvas.hpp"
#include "cem/detail/function_ref.hpp"
#include "cem/detail/record.hpp"
#include "cem/options.hpp"
#include "cem/random.hpp"

namespace cem::detail {

inline constexpr int most_choices = 256;

struct CpuRollouts;
class Table;

/// One number among a model's fields.
struct Field {
  std::string name;
  std::size_t offset;
  bool whole;
  double lowest;
  double highest;
  double (*read)(const void* field);
  void (*write)(void* field, double value);
};

/// A Grid, a Path or an Mlp among a model's fields.
struct TableField {
  std::string name;
  std::size_t offset;
  void (*check)(const Table& table);
  void (*load)(Table& table, const char* file);
  int (*members)(const Table& table) = nullptr;  // null unless it can be an ensemble
};

using Controller = FunctionRef<void(int step, const float* state, float* control)>;

/// A model's rollouts for baseline, AVX2 and AVX-512, numbered from 0. Ask only at set-up: a model
/// that was loaded at run time compiles them on demand.
struct CpuVariants {
  std::function<const CpuRollouts*(std::size_t instruction_set)> at;
};

struct ModelType {
  std::string name;  // as C++ spells it
  std::size_t size = 0;
  std::vector<Field> fields;
  std::vector<TableField> tables;
  std::vector<std::string> state_names;
  std::vector<std::string> control_names;
  std::vector<std::string> observation_names;
  std::vector<std::string> term_names;
  int noise_size = 0;
  int choice_count = 0;  // 0 for continuous controls
  bool has_start = false;
  bool has_final_cost = false;
  bool has_violation = false;
  bool has_randomize = false;
  bool has_success = false;
  MpcOptions plan_defaults;
  TrainerOptions train_defaults;

  std::shared_ptr<void> (*copy)(const void* model) = nullptr;
  void (*bounds)(const void* model, Range* ranges) = nullptr;
  void (*choices)(const void* model, float* values) = nullptr;
  double (*dt)(const void* model) = nullptr;
  /// Null if episodes never end early.
  bool (*done)(const void* model, const float* state) = nullptr;
  /// Null if the model has no episode length.
  std::int64_t (*steps)(const void* model) = nullptr;
  void (*observe)(const void* model, const float* state, float* observation) = nullptr;
  /// Null if the model has no drawing.
  void (*draw)(const void* model, const float* state, Canvas& canvas) = nullptr;
  /// Writes `record` as RecordLayout says.
  void (*simulate)(const void* model, const Simulation&, const Controller*,
                   float* record) = nullptr;

  CpuVariants cpu;
  const char* gpu_source = nullptr;  // the model and the kernels, preprocessed for NVRTC

  [[nodiscard]] int state_size() const { return static_cast<int>(state_names.size()); }
  [[nodiscard]] int control_size() const { return static_cast<int>(control_names.size()); }
  [[nodiscard]] int observation_size() const { return static_cast<int>(observation_names.size()); }
  [[nodiscard]] RecordLayout record() const {
    return {state_size(), control_size(), static_cast<int>(term_names.size())};
  }
};

/// Defined by the code that `cemkit_add_model` generates. The name is the linker's error message.
template <class Model>
const ModelType& model_needs_cemkit_add_model_in_cmake();

}  // namespace cem::detail
