#pragma once

#include <string>
#include <string_view>

namespace cem::detail {

/// Cuts a compiler's output down to its first error, the user's line that led there, and advice.
/// `own_folder` holds cemkit's headers.
std::string first_error(const std::string& output, std::string_view own_folder);

}  // namespace cem::detail
