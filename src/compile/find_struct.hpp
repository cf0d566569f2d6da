#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cem::detail {

/// The structs that may be the model, with their namespaces, among those that a preprocessed header
/// itself defines. One that lacks a part is still found, so that the compiler can name the part.
std::vector<std::string> find_model_structs(std::string_view preprocessed);

}  // namespace cem::detail
