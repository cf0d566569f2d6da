#pragma once

// Turns what the user typed into a model. Only a header that they named is ever compiled.

#include <optional>
#include <string>
#include <string_view>

#include "cem/load.hpp"
#include "cem/policy.hpp"
#include "cem/tasks/list.hpp"
#include "cli/request.hpp"

namespace cem::cli {

std::optional<tasks::Task> built_in_task(std::string_view name);

/// Whether the text has the form `robot.hpp` or `robot.hpp:Struct`.
bool names_a_header(std::string_view text);

/// A built-in task, which has no files, or the model in a header. Throws InputError if neither.
LoadedModel find_task(std::string_view name);

/// The model that `--model` names. Throws InputError if that is no header.
LoadedModel named_model(const Request& request);

/// The task that the policy in `file` was trained on, with its fields as they were then: the one
/// that `--model` names, or else a built-in one.
LoadedModel task_of(const Policy& policy, std::string_view file, const Request& request);

/// Gives a user's model the fields that the policy was trained with, and says what that changes.
void restore_fields(AnyModel& model, const Policy& policy, std::string_view file);

/// A policy holds only the checksums of its tables. Throws InputError if the model has another
/// table that the user did not ask for.
void require_tables(const Policy& policy, const AnyModel& model, const LoadedTables& loaded);

/// The user's command with the `--model` that the policy needs, safe to paste into a shell.
std::string command_with_model(const Policy& policy, const Request& request);

}  // namespace cem::cli
