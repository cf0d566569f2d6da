#pragma once

// A reader may accept its input or throw InputError. Anything else is a finding.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "cem/error.hpp"
#include "cem/system.hpp"

// Its real definition would bring in the back ends.
std::string_view cem::version() { return "fuzz"; }

/// Each target defines this.
void read_input(std::string_view bytes);

inline void expect(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

/// The path of a file in memory, which holds these bytes until the next call.
inline std::string file_with(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  expect(pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes) &&
             ftruncate(file, std::ssize(bytes)) == 0,
         "the input can be written");
  return "/proc/self/fd/" + std::to_string(file);
}

template <class Action>
bool accepts(const Action& action) {
  try {
    action();
    return true;
  } catch (const cem::InputError&) {
    return false;
  }
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  read_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
