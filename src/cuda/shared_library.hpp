#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <string>

#include "base/text.hpp"
#include "cem/error.hpp"

namespace cem::detail {

/// A library that is loaded on first use, so that a program starts on machines without it.
/// It stays loaded, as CUDA's libraries expect.
class SharedLibrary {
 public:
  explicit SharedLibrary(std::initializer_list<std::string> places) {
    for (const std::string& place : places) {
      handle_ = dlopen(place.c_str(), RTLD_NOW | RTLD_LOCAL);
      if (handle_ != nullptr) return;
    }
    throw Error(concat("cannot load ", join(places, " or ")));
  }

  template <class Function>
  Function find(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw Error(concat("the installed CUDA lacks ", name));
    return reinterpret_cast<Function>(address);
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace cem::detail

/// Declares a member that points to the function of that name in the member `library`.
#define CEM_IMPORT(name) decltype(&::name) name = library.find<decltype(&::name)>(#name)
