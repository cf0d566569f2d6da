// The JSON form of a checkpoint. docs/reference.md describes it. Format 1 must open for ever.

#include <algorithm>
#include <fstream>
#include <type_traits>

#include "base/checksum.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "cem/checkpoint.hpp"
#include "cem/system.hpp"
#include "policy/policy_file.hpp"
#include "training/stored_options.hpp"

namespace cem {

constexpr auto names(Checkpoint::Phase /*tag*/) {
  return std::array{"exploring", "refining", "converged"};
}

namespace {

using namespace detail;

constexpr int format = 1;
constexpr std::string_view checksum_key = "\"checksum\":";

template <class Value>
constexpr bool is_list = false;
template <class Item>
constexpr bool is_list<std::vector<Item>> = true;
template <class Value>
constexpr bool is_optional = false;
template <class Item>
constexpr bool is_optional<std::optional<Item>> = true;

/// A key that is younger than format 1 is written only if it has a value.
bool may_be_left_out(std::string_view key) { return key == "violation"; }

// Each part's keys, listed once for writing and reading.

void for_each_key(std::type_identity<TrainerOptions> /*tag*/, const auto& visit) {
  for_each_stored_option(visit);
}

void for_each_key(std::type_identity<Validation> /*tag*/, const auto& visit) {
  visit("cost", &Validation::cost);
  visit("success_rate", &Validation::success_rate);
  visit("violation", &Validation::violation);
}

void for_each_key(std::type_identity<Checkpoint::Champion> /*tag*/, const auto& visit) {
  visit("weights", &Checkpoint::Champion::weights);
  visit("validation", &Checkpoint::Champion::validation);
}

void for_each_key(std::type_identity<Checkpoint::Gaussian> /*tag*/, const auto& visit) {
  visit("mean", &Checkpoint::Gaussian::mean);
  visit("stddev", &Checkpoint::Gaussian::stddev);
  visit("covariance", &Checkpoint::Gaussian::covariance);
  visit("factor", &Checkpoint::Gaussian::factor);
}

void for_each_key(std::type_identity<Checkpoint> /*tag*/, const auto& visit) {
  visit("options", &Checkpoint::options);
  visit("start", &Checkpoint::start);
  visit("validation_interval", &Checkpoint::validation_interval);
  visit("iteration", &Checkpoint::iteration);
  visit("phase", &Checkpoint::phase);
  visit("searches", &Checkpoint::searches);
  visit("champion", &Checkpoint::champion);
}

template <class Value>
Json encode(const Value& value) {
  if constexpr (std::is_same_v<Value, float>) {
    return as_written(value);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return value;
  } else if constexpr (std::is_enum_v<Value>) {
    return name_of(value);
  } else if constexpr (is_optional<Value>) {
    return value ? encode(*value) : Json();
  } else if constexpr (is_list<Value>) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(encode(item));
    return list;
  } else if constexpr (std::is_same_v<Value, Policy>) {
    return parse_json(write_policy(value));
  } else {
    Json object;
    for_each_key(std::type_identity<Value>{}, [&](const char* key, auto member) {
      object[key] = encode(value.*member);
      if (may_be_left_out(key) && object[key].is_null()) object.erase(key);
    });
    return object;
  }
}

template <class Value>
Value decode(const Node& node) {
  if constexpr (std::is_same_v<Value, std::vector<float>>) {
    return node.floats();
  } else if constexpr (std::is_same_v<Value, double>) {
    return node.number();
  } else if constexpr (std::is_integral_v<Value>) {
    return node.natural<Value>();
  } else if constexpr (std::is_enum_v<Value>) {
    return parse_enum<Value>(node.path(), node.text());
  } else if constexpr (is_optional<Value>) {
    return node.is_null() ? Value() : decode<typename Value::value_type>(node);
  } else if constexpr (is_list<Value>) {
    return node.list(decode<typename Value::value_type>);
  } else if constexpr (std::is_same_v<Value, Policy>) {
    return read_policy(node);
  } else {
    Value value;
    for_each_key(std::type_identity<Value>{}, [&](const char* key, auto member) {
      if (may_be_left_out(key) && !node.has(key)) return;
      value.*member = decode<std::remove_reference_t<decltype(value.*member)>>(node[key]);
    });
    return value;
  }
}

// Full covariances can pass the usual limits, and whatever was saved must open. Other files, given
// by mistake, are told apart by their first bytes.
constexpr std::size_t opening_bytes = 32;

bool opens_like_a_checkpoint(std::string_view text) {
  return text.substr(0, opening_bytes).find("checkpoint_format") != std::string_view::npos;
}

std::size_t size_limit(const std::filesystem::path& file) {
  std::error_code endless;
  const std::size_t size = std::filesystem::file_size(file, endless);
  if (endless || size <= limit::file_bytes) return limit::file_bytes;
  std::string opening(opening_bytes, ' ');
  std::ifstream(file).read(opening.data(), opening_bytes);
  return opens_like_a_checkpoint(opening) ? size : limit::file_bytes;
}

Checkpoint read(const std::string& text) {
  const Json json = with_context("cut short, damaged or not a checkpoint", [&] {
    return parse_json(text, opens_like_a_checkpoint(text) ? text.size() : limit::json_values);
  });
  const Node root(json, "");
  if (!root.has("checkpoint_format")) {
    throw InputError(root.has("layers")
                         ? "this is a policy, not a checkpoint; training can start from it instead"
                         : "not a checkpoint: the key 'checkpoint_format' is missing");
  }
  if (const double found = root["checkpoint_format"].number(); found != format) {
    refuse("checkpoint_format", found, format, " for cemkit ", version(),
           found > format ? "; a newer cemkit wrote it" : "");
  }
  if (root["checksum"].text() !=
      checksum(std::string_view(text).substr(0, text.rfind(checksum_key))))
    throw InputError("damaged or edited: its checksum does not match its contents");
  return decode<Checkpoint>(root);
}

std::string write(const Checkpoint& checkpoint) {
  std::string text = concat("{\n\"checkpoint_format\": ", format, ",\n");
  for_each_key(std::type_identity<Checkpoint>{}, [&](const char* key, auto member) {
    text += concat("\"", key, "\": ", dump(encode(checkpoint.*member)), ",\n");
  });
  return text += concat(checksum_key, " \"", checksum(text), "\"\n}\n");
}

}  // namespace

Checkpoint Checkpoint::load(const std::filesystem::path& file) {
  const std::string text = read_text(file, size_limit(file));
  return with_context(file.string(), [&] { return read(text); });
}

void Checkpoint::save(const std::filesystem::path& file) const { write_file(file, write(*this)); }

}  // namespace cem
