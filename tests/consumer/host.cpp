// Opens all the plugins privately, and then runs and closes each.

#include <dlfcn.h>

#include <iostream>
#include <vector>

int main(int argc, char** argv) {
  std::vector<void*> plugins;
  for (int i = 1; i < argc; ++i) {
    plugins.push_back(dlopen(argv[i], RTLD_NOW | RTLD_LOCAL));
    if (plugins.back() == nullptr) {
      std::cerr << dlerror() << '\n';
      return 1;
    }
  }
  for (void* plugin : plugins) {
    if (!reinterpret_cast<bool (*)()>(dlsym(plugin, "run"))()) return 1;
    dlclose(plugin);
  }
}
