// The JSON form of a policy. docs/reference.md describes it.

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "base/files.hpp"
#include "base/require.hpp"
#include "cem/policy.hpp"
#include "cem/system.hpp"
#include "policy/packed_policy.hpp"

namespace cem {
namespace {

using detail::concat;
using Json = nlohmann::json;

constexpr int format = 1;

/// A value and the path to it, so that every complaint can say where.
class Node {
 public:
  Node(const Json& value, std::string path) : value_(value), path_(std::move(path)) {}

  [[nodiscard]] bool has(const std::string& key) const { return object().contains(key); }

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
    for (const Json& item : value_)
      items.push_back(read(Node(item, concat(path_, "[", items.size(), "]"))));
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

  [[nodiscard]] std::vector<float> floats() const {
    return list([](const Node& item) {
      item.require(std::isfinite(static_cast<float>(item.number())), "within the range of a float");
      return static_cast<float>(item.number());
    });
  }

 private:
  void require(bool holds, std::string_view rule) const {
    if (holds) return;
    detail::refuse(
        path_.empty() ? "the top level" : path_,
        value_.is_structured() ? concat("an ", value_.type_name()) : detail::quote(value_.dump()),
        rule);
  }

  const Json& value_;
  std::string path_;
};

Json parse(const std::string& text) {
  // A repeated key would otherwise silently replace the first.
  std::vector<std::set<std::string>> keys_by_depth(detail::limit::nesting + 2);
  const auto inspect = [&](int depth, Json::parse_event_t event, const Json& value) {
    detail::require_between("the depth of nesting", depth, 0, detail::limit::nesting);
    if (event == Json::parse_event_t::object_start) keys_by_depth[depth + 1].clear();
    if (event == Json::parse_event_t::key &&
        !keys_by_depth[depth].insert(value.get<std::string>()).second) {
      throw InputError(
          concat("the key ", detail::quote(value.get<std::string>()), " appears twice"));
    }
    return true;
  };
  try {
    return Json::parse(text, inspect);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(concat("not valid JSON: ", message.substr(message.find(' ') + 1, 200)));
  }
}

Policy read(const Node& root) {
  if (const double found = root["format"].number(); found != format) {
    detail::refuse("format", found, format, " for cemkit ", version());
  }
  Policy policy;
  policy.task = root["task"].text();
  if (root.has("fields")) {
    for (const auto& field : root["fields"].object().items()) {
      policy.fields.emplace(field.key(), root["fields"][field.key()].number());
    }
  }
  policy.input = {root["input"]["offset"].floats(), root["input"]["scale"].floats()};
  policy.layers = root["layers"].list([](const Node& layer) {
    return Policy::Layer{layer["weight"].list([](const Node& row) { return row.floats(); }),
                         layer["bias"].floats(),
                         detail::parse_enum<Activation>("activation", layer["activation"].text())};
  });
  const Node output = root["output"];
  if (output.has("choices"))
    throw InputError("output.choices is set, but discrete controls are not supported");
  policy.output = {output["offset"].floats(), output["scale"].floats(), output["low"].floats(),
                   output["high"].floats()};
  detail::pack(policy);
  return policy;
}

// Written by hand to keep a row of numbers on one line, in the shortest digits of a float.
std::string row(const std::vector<float>& numbers) {
  std::vector<double> written(numbers.size());
  std::ranges::transform(numbers, written.begin(), detail::as_written);
  return concat("[", detail::join(written), "]");
}

std::string string(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string write(const Policy& policy) {
  std::vector<std::string> fields;
  for (const auto& [name, value] : policy.fields) {
    if (!std::isfinite(value))
      detail::refuse(concat("field ", detail::quote(name)), value, "finite to be saved");
    fields.push_back(concat("\n    ", string(name), ": ", value));
  }
  std::vector<std::string> layers;
  for (const Policy::Layer& layer : policy.layers) {
    std::vector<std::string> rows(layer.weight.size());
    std::ranges::transform(layer.weight, rows.begin(), row);
    layers.push_back(concat("\n    {\n      \"weight\": [\n        ",
                            detail::join(rows, ",\n        "),
                            "\n      ],\n      \"bias\": ", row(layer.bias),
                            ",\n      \"activation\": \"", name_of(layer.activation), "\"\n    }"));
  }
  return concat("{\n  \"format\": ", format, ",\n  \"task\": ", string(policy.task),
                ",\n  \"fields\": {", detail::join(fields, ","), "\n  },",
                "\n  \"input\": {\n    \"offset\": ", row(policy.input.offset),
                ",\n    \"scale\": ", row(policy.input.scale), "\n  },", "\n  \"layers\": [",
                detail::join(layers, ","), "\n  ],",
                "\n  \"output\": {\n    \"offset\": ", row(policy.output.offset),
                ",\n    \"scale\": ", row(policy.output.scale),
                ",\n    \"low\": ", row(policy.output.low),
                ",\n    \"high\": ", row(policy.output.high), "\n  }\n}\n");
}

}  // namespace

Policy Policy::load(const std::filesystem::path& file) {
  const std::string text = detail::read_file(file);
  return detail::with_context(file.string(), [&] { return read(Node(parse(text), "")); });
}

void Policy::save(const std::filesystem::path& file) const {
  detail::pack(*this);
  const std::string text = write(*this);
  detail::OutputFile target(file);
  target.write(text);
  target.commit();
}

}  // namespace cem
