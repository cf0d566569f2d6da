#pragma once

#include <cstddef>
#include <memory>

namespace cem::detail {

inline constexpr std::size_t cache_line = 64;

/// Throws InputError, with the amount, if this process cannot have that much more memory. Linux
/// would grant it, and then kill the process for using it.
void require_host_memory(std::size_t bytes);

/// Every page is mapped at once, rather than during the first solve.
std::shared_ptr<std::byte> allocate_zeroed(std::size_t bytes);

/// An array for each problem or thread. No two share a cache line.
template <class Item>
class Arrays {
 public:
  Arrays(int count, std::size_t length)
      : bytes_((length * sizeof(Item) + cache_line - 1) / cache_line * cache_line),
        memory_(allocate_zeroed(count * bytes_)) {}

  Item* operator[](int index) const {
    return reinterpret_cast<Item*>(memory_.get() + index * bytes_);
  }

 private:
  std::size_t bytes_;
  std::shared_ptr<std::byte> memory_;
};

}  // namespace cem::detail
