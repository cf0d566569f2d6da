#include "policy/policy_file.hpp"

#include <cmath>

#include "base/files.hpp"
#include "base/require.hpp"
#include "cem/system.hpp"
#include "policy/packed_policy.hpp"

namespace cem {
namespace detail {
namespace {

constexpr int format = 1;

// Written by hand to keep a row of numbers on one line, in the shortest digits of a float.
std::string row(const std::vector<float>& numbers) {
  std::vector<double> written(numbers.size());
  std::ranges::transform(numbers, written.begin(), [](float number) {
    return as_written(number) + 0.0;  // "-0" would read back as 0, so write that
  });
  return concat("[", join(written), "]");
}

Activation read_activation(const Node& layer) {
  const std::string name = layer["activation"].text();
  return with_context(layer.path(), [&] { return parse_enum<Activation>("activation", name); });
}

Policy::Output read_output(const Node& output, bool may_be_unclipped) {
  if (!output.has("choices")) {
    const auto limits = [&](const char* key) {
      return may_be_unclipped && !output.has(key) ? std::vector<float>{} : output[key].floats();
    };
    return {output["offset"].floats(), output["scale"].floats(), limits("low"), limits("high")};
  }
  const std::vector<float> choices = output["choices"].floats();
  if (choices.empty()) refuse("output.choices", "empty", "a value for each output, or left out");
  return {.choices = choices};
}

std::string write_output(const Policy::Output& output) {
  if (!output.choices.empty()) return "\"choices\": " + row(output.choices);
  return concat("\"offset\": ", row(output.offset), ",\n    \"scale\": ", row(output.scale),
                ",\n    \"low\": ", row(output.low), ",\n    \"high\": ", row(output.high));
}

/// An object that may be left out.
template <class Value>
std::map<std::string, Value> read_map(const Node& root, const std::string& key,
                                      Value (Node::*read)() const) {
  std::map<std::string, Value> map;
  if (!root.has(key)) return map;
  for (const auto& item : root[key].object().items())
    map.emplace(item.key(), (root[key][item.key()].*read)());
  return map;
}

}  // namespace

Policy read_network(const Node& root, bool may_be_unclipped) {
  Policy policy;
  policy.input = {root["input"]["offset"].floats(), root["input"]["scale"].floats()};
  policy.layers = root["layers"].list([](const Node& layer) {
    return Policy::Layer{layer["weight"].list([](const Node& row) { return row.floats(); }),
                         layer["bias"].floats(), read_activation(layer)};
  });
  policy.output = read_output(root["output"], may_be_unclipped);
  return policy;
}

Policy read_policy(const Node& root) {
  if (const double found = root["format"].number(); found != format) {
    refuse("format", found, format, " for cemkit ", version());
  }
  Policy policy = read_network(root, false);
  pack(policy);
  policy.task = root["task"].text();
  policy.fields = read_map(root, "fields", &Node::number);
  policy.tables = read_map(root, "tables", &Node::text);
  return policy;
}

std::string write_policy(const Policy& policy) {
  pack(policy);
  std::vector<std::string> fields;
  for (const auto& [name, value] : policy.fields) {
    if (!std::isfinite(value)) refuse(concat("field ", quote(name)), value, "finite to be saved");
    fields.push_back(concat("\n    ", dump(name), ": ", value));
  }
  std::vector<std::string> layers;
  for (const Policy::Layer& layer : policy.layers) {
    std::vector<std::string> rows(layer.weight.size());
    std::ranges::transform(layer.weight, rows.begin(), row);
    layers.push_back(concat("\n    {\n      \"weight\": [\n        ", join(rows, ",\n        "),
                            "\n      ],\n      \"bias\": ", row(layer.bias),
                            ",\n      \"activation\": \"", name_of(layer.activation), "\"\n    }"));
  }
  return concat("{\n  \"format\": ", format, ",\n  \"task\": ", dump(policy.task),
                ",\n  \"fields\": {", join(fields, ","), "\n  },",
                policy.tables.empty() ? "" : concat("\n  \"tables\": ", dump(policy.tables), ","),
                "\n  \"input\": {\n    \"offset\": ", row(policy.input.offset),
                ",\n    \"scale\": ", row(policy.input.scale), "\n  },", "\n  \"layers\": [",
                join(layers, ","), "\n  ],", "\n  \"output\": {\n    ", write_output(policy.output),
                "\n  }\n}\n");
}

}  // namespace detail

Policy Policy::load(const std::filesystem::path& file) {
  using namespace detail;
  const std::string text = read_text(file);
  return with_context(file.string(), [&] {
    const Json json = parse_json(text);
    const Node root(json, "");
    if (root.has("checkpoint_format"))
      throw InputError("this is a checkpoint, not a policy; resume training from it to get one");
    return read_policy(root);
  });
}

void Policy::save(const std::filesystem::path& file) const {
  detail::write_file(file, detail::write_policy(*this));
}

}  // namespace cem
