#pragma once

#include <cstdint>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/require.hpp"

namespace cem::detail {

using Json = nlohmann::json;

/// Throws InputError for bad syntax, deep nesting, too many values or a repeated key.
Json parse_json(const std::string& text, std::size_t most_values = limit::json_values);

/// Compact text, in which bytes that are not UTF-8 become replacement characters.
std::string dump(const Json& value);

/// A value and the path to it, so that every complaint can say where.
class Node {
 public:
  Node(const Json& value, std::string path) : value_(value), path_(std::move(path)) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Unknown keys are ignored, so one that differs from this in letter case is refused.
  [[nodiscard]] bool has(const std::string& key) const;

  Node operator[](const std::string& key) const {
    const std::string path = path_.empty() ? key : concat(path_, ".", key);
    if (!has(key)) throw InputError(concat("the key '", path, "' is missing"));
    return {value_[key], path};
  }

  [[nodiscard]] const Json& object() const {
    require(value_.is_object(), "an object");
    return value_;
  }

  template <class Read>
  [[nodiscard]] auto list(const Read& read) const {
    require(value_.is_array(), "an array");
    std::vector<decltype(read(*this))> items;
    for (std::size_t i = 0; i < value_.size(); ++i) items.push_back(read(item(i)));
    return items;
  }

  [[nodiscard]] std::string text() const {
    require(value_.is_string(), "a string");
    return value_.get<std::string>();
  }

  [[nodiscard]] double number() const {
    require(value_.is_number(), "a number");
    return value_.get<double>();
  }

  template <class Whole>
  [[nodiscard]] Whole natural() const {
    constexpr Whole largest = std::numeric_limits<Whole>::max();
    require(value_.is_number_unsigned() && value_.get<std::uint64_t>() <= std::uint64_t{largest},
            concat("a whole number from 0 to ", largest));
    return value_.get<Whole>();
  }

  [[nodiscard]] bool is_null() const { return value_.is_null(); }

  [[nodiscard]] std::vector<float> floats() const;

 private:
  [[nodiscard]] Node item(std::size_t index) const {
    return {value_[index], concat(path_, "[", index, "]")};
  }

  void require(bool holds, std::string_view rule) const {
    if (holds) return;
    refuse(path_.empty() ? "the top level" : path_,
           value_.is_structured() ? concat("an ", value_.type_name()) : quote(value_.dump()), rule);
  }

  const Json& value_;
  std::string path_;
};

}  // namespace cem::detail
