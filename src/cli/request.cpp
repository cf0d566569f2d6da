#include "cli/request.hpp"

#include <algorithm>

#include "base/files.hpp"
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
    const std::size_t index = find_name("field", name, known);
    if (index < tables) {
      model.load(name, text);
      loaded.emplace(name, text);
      return;
    }
    const std::string what = concat("field ", quote(name));
    double value = same_name(text, "true") ? 1 : 0;
    if (!same_name(text, "true") && !same_name(text, "false")) parse(what, text, value);
    if (ModelRef(model).type().fields[index - tables].whole) refuse_thousands(what, text);
    model.set(name, value);
  }

  void apply(const std::vector<Setting>& settings, std::string_view table) const {
    for (const Setting& setting : settings) {
      if (setting.table == table)
        with_context(setting.place, [&] { set(setting.name, setting.value); });
    }
  }

  void assign(const char* flag, const std::vector<std::string>& assignments) const {
    for (const std::string_view assignment : assignments) {
      const std::size_t equals = assignment.find('=');
      if (equals == std::string_view::npos) refuse(flag, quote(assignment), "FIELD=VALUE");
      set(trim(assignment.substr(0, equals)), trim(assignment.substr(equals + 1)));
    }
  }
};

}  // namespace

std::vector<std::string> with_files_of(const LoadedModel& model, const LoadedTables& tables,
                                       std::vector<std::string> files) {
  files.insert(files.end(), model.files.begin(), model.files.end());
  for (const auto& [table, file] : tables) files.push_back(file);
  return files;
}

void Request::read_config() {
  if (!config.empty()) settings = parse_settings(config, read_text(config, limit::settings_bytes));
}

LoadedTables Request::apply(const std::vector<Option>& options, AnyModel& model,
                            std::optional<AnyModel>* plant) const {
  std::vector<std::string> tables{"fields"};
  if (plant != nullptr) tables.emplace_back("plant");
  for (const Setting& setting : settings) {
    with_context(setting.place, [&] {
      if (setting.table.empty()) return set_option(options, setting.name, setting.value);
      find_name("table", setting.table, tables);
    });
  }
  apply_flags(options);

  LoadedTables loaded;
  const FieldSetter fields{model, loaded};
  fields.apply(settings, "fields");
  fields.assign("--set", assignments);
  if (plant != nullptr) {
    const FieldSetter plant_fields{plant->emplace(model), loaded};
    plant_fields.apply(settings, "plant");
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
  for (const Setting& setting : settings) {
    if (setting.table.empty() && setting.name == option) return setting.value;
  }
  return "";
}

}  // namespace cem::cli
