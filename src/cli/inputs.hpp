#pragma once

// CSV files in the forms that EpisodeOptions takes. Each function throws InputError with the file,
// the line and the cause.

#include <string>
#include <vector>

#include "cem/any_model.hpp"

namespace cem::cli {

std::vector<float> read_cases(const std::string& path, const AnyModel& model);

std::vector<float> read_controls(const std::string& path, const AnyModel& model);

/// A new candidate begins wherever an optional column `candidate` or `episode` changes.
std::vector<std::vector<float>> read_candidates(const std::string& path, const AnyModel& model);

}  // namespace cem::cli
