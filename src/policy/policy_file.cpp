// The JSON form of a policy. docs/reference.md describes it.

#include <cmath>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/require.hpp"
#include "cem/policy.hpp"
#include "cem/system.hpp"
#include "policy/packed_policy.hpp"
#include "policy/policy_file.hpp"

namespace cem {
namespace {

using detail::concat;
using detail::dump;
using detail::Node;

constexpr int format = 1;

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

std::string write(const Policy& policy) {
  std::vector<std::string> fields;
  for (const auto& [name, value] : policy.fields) {
    if (!std::isfinite(value))
      detail::refuse(concat("field ", detail::quote(name)), value, "finite to be saved");
    fields.push_back(concat("\n    ", dump(name), ": ", value));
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
  return concat("{\n  \"format\": ", format, ",\n  \"task\": ", dump(policy.task),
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

Policy detail::read_network(const Node& root) { return read(root); }

Policy Policy::load(const std::filesystem::path& file) {
  const std::string text = detail::read_file(file);
  return detail::with_context(file.string(),
                              [&] { return read(Node(detail::parse_json(text), "")); });
}

void Policy::save(const std::filesystem::path& file) const {
  detail::pack(*this);
  detail::write_file(file, write(*this));
}

}  // namespace cem
