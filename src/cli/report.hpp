#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "cem/episodes.hpp"

namespace cem::cli {

/// A command's results. One object serves --json and the text, so the two never disagree.
using Report = nlohmann::ordered_json;

Report report_of(const AnyModel& model, const Score& score);

/// Writes to standard output. Throws Error if that fails.
void print(const Report& report, bool json);

}  // namespace cem::cli
