#include "cli/settings_file.hpp"

#include <algorithm>

#include "base/require.hpp"
#include "cli/toml.hpp"

namespace cem::cli {
namespace {

using namespace detail;

class Flattener {
 public:
  Flattener(const std::string& path, std::string_view text) : path_(path) {
    // toml++ counts columns in characters.
    lines_.emplace_back();
    for (const char byte : text) {
      if (byte == '\n') {
        lines_.emplace_back();
      } else if (!continues_character(byte)) {
        lines_.back() += byte;
      }
    }
  }

  void add_option(std::string name, const toml::node& node) {
    std::ranges::replace(name, '-', '_');
    const auto same = [&](const Setting& other) {
      return other.table.empty() && other.name == name;
    };
    if (std::ranges::any_of(settings, same))
      throw InputError(concat(place(node), ": ", quote(name), " is set twice"));
    add("", name, node);
  }

  void add_fields(const std::string& table, const std::string& name, const toml::node& node) {
    if (const auto* items = node.as_table()) {
      // TOML cannot give `map` both a file and an origin, so its file may be `map.file`.
      for (const auto& [key, item] : *items) {
        const bool own = key.str() == "file" && item.is_string() && !name.empty();
        add_fields(table, own ? name : concat(name, name.empty() ? "" : ".", key.str()), item);
      }
    } else if (const auto* array = node.as_array()) {
      for (std::size_t i = 0; i < array->size(); ++i)
        add_fields(table, concat(name, "[", i, "]"), (*array)[i]);
    } else {
      add(table, name, node);
    }
  }

  std::vector<Setting> settings;

 private:
  void add(const std::string& table, const std::string& name, const toml::node& node) {
    with_context(place(node), [&] {
      require_between("the length of a name", std::ssize(name), 1, longest_name);
      settings.push_back({table, name, as_typed(name, node), place(node)});
    });
  }

  [[nodiscard]] std::string as_typed(std::string_view name, const toml::node& node) const {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* whole = node.as_integer()) return concat(whole->get());
    if (const auto* real = node.as_floating_point()) {
      // A count that was written as 100.000 must not pass for 100.
      const std::string_view digits = source_of(node);
      return could_be_thousands(digits) ? std::string(digits) : concat(real->get());
    }
    if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
    if (!node.is_array())
      refuse(quote(name), node.is_table() ? "a table" : "a date or time",
             "a number, a string, a boolean or a list");
    std::vector<std::string> items;
    for (const toml::node& item : *node.as_array()) items.push_back(as_typed(name, item));
    return join(items, ",");
  }

  [[nodiscard]] std::string_view source_of(const toml::node& number) const {
    const auto [line, column] = number.source().begin;
    const std::string_view rest = std::string_view(lines_.at(line - 1)).substr(column - 1);
    return rest.substr(0, rest.find_first_of(" \t,]}#"));
  }

  [[nodiscard]] std::string place(const toml::node& node) const {
    return concat(path_, ":", node.source().begin.line);
  }

  // Each item of a list has its own copy of the name.
  static constexpr int longest_name = 1000;

  const std::string& path_;
  std::vector<std::string> lines_;
};

toml::table parse_toml(const std::string& path, const std::string& text) {
  // toml++ recurses on each dot of a key, with no limit of its own.
  require_between(concat("the number of dots in ", path), std::ranges::count(text, '.'), 0,
                  limit::settings_dots);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(
        concat(path, ":", error.source().begin.line, ": not valid TOML: ", error.description()));
  }
}

}  // namespace

std::vector<Setting> parse_settings(const std::string& path, const std::string& text) {
  Flattener flattener(path, text);
  for (const auto& [key, node] : parse_toml(path, text)) {
    const std::string name(key.str());
    if (node.is_table() && !name.empty()) {
      flattener.add_fields(name, "", node);
    } else {
      flattener.add_option(name, node);
    }
  }
  return std::move(flattener.settings);
}

}  // namespace cem::cli
