#pragma once

#include <stdexcept>

namespace cem {

/// Something failed while running: a CUDA call, a write, or a search that found no finite cost.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option, argument or file was refused. The object that threw is unchanged.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace cem
