#include "cli/request.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <set>

#include "base/require.hpp"
#include "cli/parse.hpp"

namespace cem::cli {
namespace {

using namespace detail;

void set_option(const std::vector<Option>& options, std::string_view name, std::string_view value) {
  std::vector<std::string> known(options.size());
  std::ranges::transform(options, known.begin(), &Option::name);
  options[find_name("option", name, known)].set(value);
}

void set_field(AnyModel& model, std::string_view name, std::string_view text) {
  double value = text == "true" ? 1 : 0;
  if (text != "true" && text != "false") parse(concat("field ", quote(name)), text, value);
  model.set(name, value);
}

/// A TOML value as it would be typed after a flag, so that one parser serves both.
std::string as_typed(std::string_view name, const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return concat(whole->get());
  if (const auto* real = node.as_floating_point()) return concat(real->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (!node.is_array())
    refuse(name, node.is_table() ? "a table" : "a date or time",
           "a number, a string, a boolean or a list");
  std::vector<std::string> items;
  for (const toml::node& item : *node.as_array()) items.push_back(as_typed(name, item));
  return join(items, ",");
}

class ConfigFile {
 public:
  ConfigFile(const std::string& path, const std::string& text) : path_(path) {
    constexpr std::size_t largest = 100'000;
    require_between(concat("the size of ", path, " in bytes"), text.size(), 0U, largest);
    // toml++ recurses on each dot of a key, with no limit of its own.
    require_between(concat("the number of dots in ", path), std::ranges::count(text, '.'), 0, 5000);
    try {
      root_ = toml::parse(text);
    } catch (const toml::parse_error& error) {
      throw InputError(
          concat(path, ":", error.source().begin.line, ": not valid TOML: ", error.description()));
    }
  }

  void apply(const std::vector<Option>& options, AnyModel& model) const {
    std::set<std::string> seen;
    for (const auto& [key, node] : root_) {
      std::string name(key.str());
      std::ranges::replace(name, '-', '_');
      if (name == "fields" && node.is_table()) {
        apply_fields(model, "", node);
        continue;
      }
      with_context(place(node), [&, &value = node] {
        if (!seen.insert(name).second) throw InputError(concat(name, " is set twice"));
        if (value.is_table()) find_name("table", name, {"fields"});
        set_option(options, name, as_typed(name, value));
      });
    }
  }

  [[nodiscard]] std::string value_of(std::string_view option) const {
    const toml::node* node = root_.get(option);
    if (node == nullptr) return {};
    return with_context(place(*node), [&] { return as_typed(option, *node); });
  }

 private:
  void apply_fields(AnyModel& model, const std::string& name, const toml::node& node) const {
    if (const auto* table = node.as_table()) {
      for (const auto& [key, item] : *table)
        apply_fields(model, concat(name, name.empty() ? "" : ".", key.str()), item);
    } else if (const auto* array = node.as_array()) {
      for (std::size_t i = 0; i < array->size(); ++i)
        apply_fields(model, concat(name, "[", i, "]"), (*array)[i]);
    } else {
      with_context(place(node), [&] { set_field(model, name, as_typed(name, node)); });
    }
  }

  [[nodiscard]] std::string place(const toml::node& node) const {
    return concat(path_, ":", node.source().begin.line);
  }

  std::string path_;
  toml::table root_;
};

}  // namespace

void Request::apply(const std::vector<Option>& options, AnyModel& model) const {
  if (!config.empty()) ConfigFile(config, config_text).apply(options, model);
  apply_flags(options);
  for (const std::string_view assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) refuse("--set", quote(assignment), "FIELD=VALUE");
    set_field(model, trim(assignment.substr(0, equals)), trim(assignment.substr(equals + 1)));
  }
}

void Request::apply_flags(const std::vector<Option>& options) const {
  for (const auto& [name, value] : flags) set_option(options, name, value);
}

std::string Request::value_of(std::string_view option) const {
  for (const auto& [name, value] : flags) {
    if (name == option) return value;
  }
  return config.empty() ? "" : ConfigFile(config, config_text).value_of(option);
}

}  // namespace cem::cli
