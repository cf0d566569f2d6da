#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cem/any_model.hpp"
#include "search/engine.hpp"

namespace cem::detail {

/// A model's bytes, with its tables copied into a back end's memory. Their addresses are part of
/// the bytes, so even a table that outgrows its room needs no new graph.
class ModelImage {
 public:
  ModelImage(Engine& engine, const ModelType& type);

  /// Uploads the tables that have changed, and writes the bytes that the back end should see.
  /// Allocates only for a table that no longer fits.
  void update(ModelRef model, void* for_device);

  /// The same model, for the host. It stays valid when the original is gone.
  [[nodiscard]] ModelRef host() const { return {type_, bytes_.data()}; }
  [[nodiscard]] std::byte* host_bytes() { return bytes_.data(); }

 private:
  struct Copy {
    Buffer buffer;
    std::uint64_t stamp = 0;
  };

  Engine& engine_;
  const ModelType& type_;
  std::vector<std::byte> bytes_;
  std::vector<Copy> tables_;
};

}  // namespace cem::detail
