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

/// Changes a model's fields from text.
struct FieldSetter {
  AnyModel& model;
  LoadedTables& loaded;

  void set(std::string_view name, std::string_view text) const {
    std::vector<std::string> known;
    for (const auto& [table, checksum] : model.tables()) known.push_back(table);
    const std::size_t tables = known.size();
    for (const auto& [field, value] : model.fields()) known.push_back(field);
    if (find_name("field", name, known) < tables) {
      model.load(name, text);
      loaded.emplace(name, text);
      return;
    }
    double value = text == "true" ? 1 : 0;
    if (text != "true" && text != "false") parse(concat("field ", quote(name)), text, value);
    model.set(name, value);
  }

  void assign(const char* flag, const std::vector<std::string>& assignments) const {
    for (const std::string_view assignment : assignments) {
      const std::size_t equals = assignment.find('=');
      if (equals == std::string_view::npos) refuse(flag, quote(assignment), "FIELD=VALUE");
      set(trim(assignment.substr(0, equals)), trim(assignment.substr(equals + 1)));
    }
  }
};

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

  /// `tables` are the names of those that hold fields.
  void apply_options(const std::vector<Option>& options,
                     const std::vector<std::string>& tables) const {
    std::set<std::string> seen;
    for (const auto& [key, node] : root_) {
      std::string name(key.str());
      std::ranges::replace(name, '-', '_');
      if (node.is_table() && std::ranges::count(tables, name) != 0) continue;
      with_context(place(node), [&, &value = node] {
        if (!seen.insert(name).second) throw InputError(concat(name, " is set twice"));
        if (value.is_table()) find_name("table", name, tables);
        set_option(options, name, as_typed(name, value));
      });
    }
  }

  void apply_fields(const char* table, const FieldSetter& fields) const {
    if (const toml::node* node = root_.get(table)) apply_fields(fields, "", *node);
  }

  [[nodiscard]] std::string value_of(std::string_view option) const {
    const toml::node* node = root_.get(option);
    if (node == nullptr) return {};
    return with_context(place(*node), [&] { return as_typed(option, *node); });
  }

 private:
  void apply_fields(const FieldSetter& fields, const std::string& name,
                    const toml::node& node) const {
    if (const auto* table = node.as_table()) {
      // TOML cannot give `map` both a file and an origin, so its file may be `map.file`.
      for (const auto& [key, item] : *table) {
        const bool own = key.str() == "file" && item.is_string() && !name.empty();
        apply_fields(fields, own ? name : concat(name, name.empty() ? "" : ".", key.str()), item);
      }
    } else if (const auto* array = node.as_array()) {
      for (std::size_t i = 0; i < array->size(); ++i)
        apply_fields(fields, concat(name, "[", i, "]"), (*array)[i]);
    } else {
      with_context(place(node), [&] { fields.set(name, as_typed(name, node)); });
    }
  }

  [[nodiscard]] std::string place(const toml::node& node) const {
    return concat(path_, ":", node.source().begin.line);
  }

  std::string path_;
  toml::table root_;
};

}  // namespace

std::vector<std::string> with_files_of(const LoadedModel& model, const LoadedTables& tables,
                                       std::vector<std::string> files) {
  files.insert(files.end(), model.files.begin(), model.files.end());
  for (const auto& [table, file] : tables) files.push_back(file);
  return files;
}

LoadedTables Request::apply(const std::vector<Option>& options, AnyModel& model,
                            std::optional<AnyModel>* plant) const {
  const ConfigFile file(config, config_text);
  std::vector<std::string> tables{"fields"};
  if (plant != nullptr) tables.emplace_back("plant");
  file.apply_options(options, tables);
  apply_flags(options);

  LoadedTables loaded;
  const FieldSetter fields{model, loaded};
  file.apply_fields("fields", fields);
  fields.assign("--set", assignments);
  if (plant != nullptr) {
    const FieldSetter plant_fields{plant->emplace(model), loaded};
    file.apply_fields("plant", plant_fields);
    plant_fields.assign("--plant", plant_assignments);
  }
  return loaded;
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
