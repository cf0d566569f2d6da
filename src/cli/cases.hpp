#pragma once

#include <string>
#include <vector>

#include "cem/any_model.hpp"

namespace cem::cli {

/// Reads start states from a CSV file, in the form that EpisodeOptions::starts takes.
/// Throws InputError with the file, the line and the cause.
std::vector<float> read_cases(const std::string& path, const AnyModel& model);

}  // namespace cem::cli
