#include "compile/bridge.hpp"

#include <dlfcn.h>

#include <atomic>

#include "base/text.hpp"
#include "cem/error.hpp"
#include "compile/toolkit.hpp"

namespace cem::detail {
namespace {

std::string jump_through(const std::string& slot) {
#ifdef __x86_64__
  return concat("jmp *", slot, "(%rip)\n");
#else
  return concat("adrp x16, ", slot, "\nldr x16, [x16, :lo12:", slot, "]\nbr x16\n");
#endif
}

/// The bridge outlives a plugin that holds this library, so that plugin must never be unloaded.
void stay_loaded() {
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(&stay_loaded), &self) != 0)
    dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

}  // namespace

std::string bridge_source() {
  std::string jumps = ".text\n";
  std::string table = concat(".data\n.balign 8\n.globl ", entry_symbol, '\n', entry_symbol, ":\n");
  for (const auto& [symbol, address] : core_functions()) {
    const std::string slot = concat(".Lslot", symbol);
    jumps += concat(".globl ", symbol, "\n.type ", symbol, ", %function\n", symbol, ":\n",
                    jump_through(slot));
    table += concat(slot, ": .quad 0\n");
  }
  return concat(jumps, table, ".section .note.GNU-stack, \"\", %progbits\n");
}

void connect_bridge(const std::filesystem::path& bridge) {
  stay_loaded();
  auto* slot = static_cast<void (**)()>(load_entry(bridge));
  for (const auto& [symbol, address] : core_functions()) {
    // Of two copies of the library in a process, the first keeps serving the tables that it made.
    void (*unset)() = nullptr;
    std::atomic_ref(*slot++).compare_exchange_strong(unset, address);
  }
}

void* load_entry(const std::filesystem::path& library) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = handle != nullptr ? dlsym(handle, entry_symbol) : nullptr;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message per thread
  if (entry == nullptr) throw Error(concat("cannot load the compiled model: ", dlerror()));
  return entry;
}

}  // namespace cem::detail
