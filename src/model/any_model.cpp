#include "cem/any_model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/checksum.hpp"
#include "base/require.hpp"
#include "model/table_access.hpp"

namespace cem {
namespace {

/// Built-in tasks have names in lower case. A policy for `struct pendulum` must not pass for
/// theirs.
std::string default_name(const detail::ModelType& type) {
  const bool lower_case =
      std::ranges::all_of(type.name, [](char letter) { return letter >= 'a' && letter <= 'z'; });
  return lower_case ? "::" + type.name : type.name;
}

/// Allocates only to refuse, as a control loop may set many fields before each plan.
template <class Item>
const Item& named(const std::vector<Item>& items, std::string_view kind, std::string_view name) {
  if (const auto found = std::ranges::find(items, name, &Item::name); found != items.end())
    return *found;
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Item::name);
  return items[detail::find_name(kind, name, names)];
}

}  // namespace

AnyModel::AnyModel(ModelRef model, const std::string& name)
    : type_(&model.type()),
      name_(name.empty() ? default_name(*type_) : name),
      data_(type_->copy(model.data())) {}

std::vector<std::pair<std::string, double>> AnyModel::fields() const {
  std::vector<std::pair<std::string, double>> result;
  for (const detail::Field& field : type_->fields) {
    const double value = field.read(static_cast<std::byte*>(data_.get()) + field.offset);
    const bool single = !field.whole && field.highest == std::numeric_limits<float>::max();
    result.emplace_back(field.name, single ? detail::as_written(static_cast<float>(value)) : value);
  }
  return result;
}

void AnyModel::set(std::string_view field, double value) {
  const detail::Field& target = named(type_->fields, "field", field);
  if (!std::isfinite(value)) detail::refuse(field, value, "finite");
  if (target.whole && value != std::floor(value)) detail::refuse(field, value, "a whole number");
  detail::require_between(field, value, target.lowest, target.highest);
  target.write(static_cast<std::byte*>(data_.get()) + target.offset, value);
}

std::vector<std::pair<std::string, std::string>> AnyModel::tables() const {
  using detail::TableAccess;
  std::vector<std::pair<std::string, std::string>> result;
  for (const detail::TableField& field : type_->tables) {
    const auto contents = TableAccess::contents(TableAccess::in(data_.get(), field));
    result.emplace_back(
        field.name,
        detail::checksum({reinterpret_cast<const char*>(contents.data()), contents.size_bytes()}));
  }
  return result;
}

void AnyModel::load(std::string_view table, const std::filesystem::path& file) {
  const detail::TableField& field = named(type_->tables, "table", table);
  detail::with_context(detail::concat("field '", table, "'"), [&] {
    field.load(detail::TableAccess::in(data_.get(), field), file.c_str());
  });
}

}  // namespace cem
