#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cem/load.hpp"
#include "cli/settings.hpp"
#include "cli/settings_file.hpp"

namespace cem::cli {

/// Each table that was loaded, and its file.
using LoadedTables = std::multimap<std::string, std::string>;

/// `files`, and those of the model and of its tables.
std::vector<std::string> with_files_of(const LoadedModel& model, const LoadedTables& tables,
                                       std::vector<std::string> files);

/// A command line, still as text: the defaults that it overrides depend on the task.
struct Request {
  std::vector<std::string> words;  // all of it, as it was typed
  std::string subject;             // a task's name, a model's header or a policy file
  std::string model;               // not an Option, so that no settings file can name code to run
  std::string config;
  std::vector<Setting> settings;                           // from `config`
  std::vector<std::pair<std::string, std::string>> flags;  // (option name, value)
  std::vector<std::string> assignments;                    // FIELD=VALUE
  std::vector<std::string> plant_assignments;              // the same
  bool json = false;

  /// Call it once, as the file may be a pipe.
  void read_config();

  /// Applies the settings file, then the flags, to the options and to the model's fields. `plant`,
  /// if the command has one, becomes the model with its own changes on top.
  LoadedTables apply(const std::vector<Option>& options, AnyModel& model,
                     std::optional<AnyModel>* plant = nullptr) const;
  void apply_flags(const std::vector<Option>& options) const;
  /// One option's text ahead of `apply`, for an option that decides the others' defaults. Empty if
  /// it is not set.
  [[nodiscard]] std::string value_of(std::string_view option) const;
};

}  // namespace cem::cli
