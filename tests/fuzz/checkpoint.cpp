#include "cem/checkpoint.hpp"

#include "base/checksum.hpp"
#include "fuzz.hpp"

void read_input(std::string_view bytes) {
  // No mutation would get past the checksum, so an input with none is given the right one.
  std::string text(bytes);
  if (text.find("checksum") == std::string::npos)
    text += R"("checksum": ")" + cem::detail::checksum(bytes) + "\"}";
  accepts([&] { cem::Checkpoint::load(file_with(text)); });
}
