#include "cli/tasks.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>

#include "base/require.hpp"
#include "cli/shell.hpp"
#include "training/resume.hpp"

namespace cem::cli {
namespace {

using namespace detail;

/// The length of the path in `robot.hpp` or `robot.hpp:Struct`, and 0 for any other text.
std::size_t header_length(std::string_view text) {
  const std::size_t dot = text.rfind('.');
  if (dot == std::string_view::npos || text.find('/', dot) != std::string_view::npos) return 0;
  const std::string_view extension = text.substr(dot, text.find(':', dot) - dot);
  constexpr std::array known{".hpp", ".h", ".hh", ".hxx"};
  const auto matches = [&](const char* other) { return same_name(extension, other); };
  return std::ranges::any_of(known, matches) ? dot + extension.size() : 0;
}

LoadedModel built_in(std::string_view name) {
  if (const auto task = built_in_task(name)) return {task->model, {}};
  std::vector<std::string> known;
  for (const tasks::Task& task : tasks::all()) known.push_back(task.model.name());
  refuse_name("task", name, known);
}

LoadedModel built_in_for(const Policy& policy, const Request& request) {
  const std::string remedy = concat(":\n  ", command_with_model(policy, request));
  if (names_a_header(policy.task)) {
    throw InputError(concat("it was trained on ", quote(policy.task),
                            ", and cem runs no code unless you name it", remedy));
  }
  try {
    return built_in(policy.task);
  } catch (const InputError& error) {
    throw InputError(concat(error.what(), "\nIf the model is your own, name its header", remedy));
  }
}

}  // namespace

std::optional<tasks::Task> built_in_task(std::string_view name) {
  for (tasks::Task& task : tasks::all()) {
    if (task.model.name() == name) return std::move(task);
  }
  return {};
}

bool names_a_header(std::string_view text) { return header_length(text) != 0; }

LoadedModel find_task(std::string_view name) {
  const std::size_t length = header_length(name);
  if (length == 0) {
    const std::string header = concat(name, ".hpp");
    if (std::error_code missing; std::filesystem::exists(header, missing) && !built_in_task(name))
      throw InputError(concat("unknown task ", quote(name), "; did you mean ", quote(header), "?"));
    return built_in(name);
  }
  const std::string type(name.substr(std::min(length + 1, name.size())));
  return load_model(name.substr(0, length), {.type = type});
}

LoadedModel named_model(const Request& request) {
  if (!names_a_header(request.model))
    refuse("--model", quote(request.model), "a header, such as robot.hpp");
  return find_task(request.model);
}

LoadedModel task_of(const Policy& policy, std::string_view file, const Request& request) {
  if (!request.model.empty()) {
    LoadedModel model = named_model(request);
    restore_fields(model, policy, file);
    return model;
  }
  return with_context(file, [&] {
    LoadedModel model = built_in_for(policy, request);
    for (const auto& [name, value] : policy.fields) model.set(name, value);
    return model;
  });
}

void restore_fields(AnyModel& model, const Policy& policy, std::string_view file) {
  const auto note = [](const auto&... parts) { std::cerr << concat("Note: ", parts..., ".\n"); };
  if (!is_same_task(model.name(), policy.task))
    note(file, " was trained on ", quote(policy.task), ", not on ", quote(model.name()));
  auto unused = policy.fields;
  for (const auto& field : model.fields()) {
    const auto& [name, value] = field;
    const auto stored = unused.extract(name);
    if (!stored) {
      if (!std::isfinite(value)) continue;
      note(name, " is new since ", file, " was trained, so it is ", value, " as in ", model.name());
    } else if (stored.mapped() != value) {
      with_context(file, [&] { model.set(field.first, stored.mapped()); });
      note(name, " is ", stored.mapped(), " in ", file, " and ", value, " in ", model.name(),
           ". The first holds, unless you add --set ", shell_word(concat(name, "=", value)));
    }
  }
  for (const auto& [name, value] : unused)
    note(file, " has a field ", quote(name), " that ", model.name(), " lacks");
}

void require_tables(const Policy& policy, const AnyModel& model, const LoadedTables& loaded) {
  for (const auto& [name, checksum] : model.tables()) {
    const auto stored = policy.tables.find(name);
    if (stored == policy.tables.end() || stored->second == checksum || loaded.contains(name))
      continue;
    throw InputError(concat("the policy was trained with another '", name,
                            "' than the task's own; add --set ", name, "=FILE"));
  }
}

std::string command_with_model(const Policy& policy, const Request& request) {
  // A policy may come from anyone, so it suggests no more than a file in the current folder.
  const bool suggests = names_a_header(policy.task) && !policy.task.starts_with('-') &&
                        policy.task.find('/') == std::string::npos;
  std::vector<std::string> words = request.words;
  words.insert(words.end(), {"--model", suggests ? policy.task : "MODEL.hpp"});
  std::ranges::transform(words, words.begin(), shell_word);
  return join(words, " ");
}

}  // namespace cem::cli
