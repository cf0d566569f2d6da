#include "cli/launch.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "base/text.hpp"
#include "cem/error.hpp"

namespace cem::cli {
namespace {

using namespace detail;
namespace fs = std::filesystem;

const MpiModule* load_module() {
  // Where the build puts it, and then where an installation does.
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& place : {folder, folder / CEM_PRIVATE_LIBRARIES}) {
    const fs::path file = place / "cem-mpi.so";
    if (!fs::exists(file)) continue;
    // MPI's own plug-ins may need its symbols.
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
    void* module = library != nullptr ? dlsym(library, "cemkit_mpi_module") : nullptr;
    if (module == nullptr) throw Error(concat("cannot load MPI: ", dlerror()));
    return static_cast<const MpiModule*>(module);
  }
  throw InputError(
      "mpirun started several ranks, but this cem was built without MPI, or copied without "
      "cem-mpi.so; install Open MPI and build it again");
}

}  // namespace

void Launch::join() {
  const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (size == nullptr || std::string_view(size) == "1") return;
  module_ = load_module();
  ranks_ = Ranks(module_->join());
  if (ranks_.rank() == 0) return;
  std::cout.setstate(std::ios::failbit);
  std::cerr.setstate(std::ios::failbit);
}

void Launch::leave() const {
  std::cout.flush();
  if (module_ != nullptr) module_->leave();
}

}  // namespace cem::cli
