#include "cem/any_model.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/require.hpp"

namespace cem {

AnyModel::AnyModel(ModelRef model, const std::string& name)
    : type_(&model.type()), name_(name.empty() ? type_->name : name), bytes_(type_->size) {
  std::memcpy(bytes_.data(), model.data(), bytes_.size());
}

std::vector<std::pair<std::string, double>> AnyModel::fields() const {
  std::vector<std::pair<std::string, double>> result;
  for (const detail::Field& field : type_->fields) {
    const double value = field.read(&bytes_[field.offset]);
    const bool single = !field.whole && field.highest == std::numeric_limits<float>::max();
    result.emplace_back(field.name, single ? detail::as_written(static_cast<float>(value)) : value);
  }
  return result;
}

void AnyModel::set(std::string_view field, double value) {
  std::vector<std::string> names(type_->fields.size());
  std::ranges::transform(type_->fields, names.begin(), &detail::Field::name);
  const detail::Field& target = type_->fields[detail::find_name("field", field, names)];
  if (!std::isfinite(value)) detail::refuse(field, value, "finite");
  if (target.whole && value != std::floor(value)) detail::refuse(field, value, "a whole number");
  detail::require_between(field, value, target.lowest, target.highest);
  target.write(&bytes_[target.offset], value);
}

}  // namespace cem
