// Opens each plugin privately, runs it and closes it.

#include <dlfcn.h>

#include <iostream>

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    void* plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
    if (plugin == nullptr || !reinterpret_cast<bool (*)()>(dlsym(plugin, "run"))()) {
      std::cerr << argv[i] << " failed: " << (plugin == nullptr ? dlerror() : "") << '\n';
      return 1;
    }
    dlclose(plugin);
  }
}
