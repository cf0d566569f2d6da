#pragma once

// A compiled model calls the library for its Grids, Paths and Mlps, but the dynamic linker cannot
// find those functions: the library may be in a program that exports nothing, or in a plugin that
// was opened with RTLD_LOCAL. So a model links to a *bridge*, a tiny shared object in which each of
// those names is a jump through a table. The library fills in the table before it loads the model.

#include <filesystem>
#include <string>

namespace cem::detail {

/// In assembly language.
std::string bridge_source();

/// Throws Error if it cannot be loaded.
void connect_bridge(const std::filesystem::path& bridge);

/// Loads a shared object for good, and returns the address of the one symbol that it offers.
void* load_entry(const std::filesystem::path& library);
inline constexpr const char* entry_symbol = "cemkit_entry";

}  // namespace cem::detail
