#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cem/detail/model_type.hpp"
#include "cem/options.hpp"

namespace cem {

template <class Model>
concept ModelStruct = requires {
  typename Model::template State<float>;
};

/// Refers to a model of any type, without copying it.
class ModelRef {
 public:
  template <ModelStruct Model>
  ModelRef(const Model& model)
      : ModelRef(detail::model_needs_cemkit_add_model_in_cmake<Model>(), &model) {}
  ModelRef(const detail::ModelType& type, const void* data) : type_(&type), data_(data) {}

  [[nodiscard]] const detail::ModelType& type() const { return *type_; }
  [[nodiscard]] const void* data() const { return data_; }

 private:
  const detail::ModelType* type_;
  const void* data_;
};

/// A copy of a model of any type, with its fields reachable by name.
class AnyModel {
 public:
  /// `name` is what a trained policy records as its task. The default is the C++ type's name.
  AnyModel(ModelRef model, const std::string& name = {});
  template <ModelStruct Model>
  AnyModel(const Model& model) : AnyModel(ModelRef(model)) {}

  AnyModel(const AnyModel& other) : AnyModel(other, other.name_) {}
  AnyModel(AnyModel&& other) noexcept = default;
  AnyModel& operator=(const AnyModel& other) { return *this = AnyModel(other); }
  AnyModel& operator=(AnyModel&& other) noexcept = default;
  ~AnyModel() = default;

  operator ModelRef() const { return {*type_, data_.get()}; }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<std::string>& state_names() const { return type_->state_names; }
  [[nodiscard]] const std::vector<std::string>& control_names() const {
    return type_->control_names;
  }
  [[nodiscard]] const std::vector<std::string>& observation_names() const {
    return type_->observation_names;
  }

  /// Every number among the fields with its value, in field-list order.
  [[nodiscard]] std::vector<std::pair<std::string, double>> fields() const;
  /// Throws InputError for an unknown name, or a value that the field cannot hold.
  void set(std::string_view field, double value);

  /// The names of its Grids, Paths and Mlps, each with a checksum of its contents.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> tables() const;
  /// Reads one of those from a file. Throws InputError, and changes nothing, if that fails.
  void load(std::string_view table, const std::filesystem::path& file);

 private:
  const detail::ModelType* type_;
  std::string name_;
  std::shared_ptr<void> data_;  // never shared: it only carries the deleter
};

/// The library's default options, as the model's `plan_defaults` or `train_defaults` adjusts them.
inline MpcOptions plan_defaults(ModelRef model) { return model.type().plan_defaults; }
inline TrainerOptions train_defaults(ModelRef model) { return model.type().train_defaults; }

}  // namespace cem
