// What is read of a model's header: its preprocessed text, and the compiler's messages about it.

#include "compile/diagnostics.hpp"
#include "compile/find_struct.hpp"
#include "fuzz.hpp"

void read_input(std::string_view bytes) {
  accepts([&] {
    for (const std::string& name : cem::detail::find_model_structs(bytes))
      expect(!name.empty(), "a struct has a name");
  });
  cem::detail::first_error(std::string(bytes), "/cache");
}
