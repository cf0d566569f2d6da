#pragma once

#include <cstddef>

#include "cem/detail/search_view.hpp"
#include "cem/options.hpp"
#include "search/engine.hpp"

namespace cem::detail {

/// Cuts one buffer into arrays, so that one copy moves them all. With no base it only counts.
class Carver {
 public:
  explicit Carver(std::byte* base = nullptr) : base_(base) {}

  template <class Item>
  Item* take(std::size_t count) {
    constexpr std::size_t cache_line = 64;
    const std::size_t start = used_;
    used_ += (count * sizeof(Item) + cache_line - 1) / cache_line * cache_line;
    return base_ == nullptr ? nullptr : reinterpret_cast<Item*>(base_ + start);
  }

  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  std::byte* base_;
  std::size_t used_ = 0;
};

/// A table of tiles in a back end's memory.
struct TileBuffer {
  TileBuffer() = default;
  /// It has no data until it is allocated.
  TileBuffer(int rows, int members) : host{nullptr, rows, members}, device(host) {}

  [[nodiscard]] std::size_t bytes(int problems) const {
    return problems * host.floats_per_problem() * sizeof(float);
  }
  void allocate(Engine& engine, int problems, Access access);

  /// Brings the table to the host, making room there the first time if need be.
  const Tiles& fetch(Engine& engine);

  Buffer buffer;
  Tiles host{};
  Tiles device{};
};

/// What a front searches for.
struct SearchSpec {
  int dimension = 0;
  int problems = 1;
  Pricing pricing{};
  int scenarios = 1;
  int steps = 0;
  int inputs = 0;  // floats, over all problems
  PlanLayout plan{};
  int proposals = 0;      // slots for the front's own candidates
  double kept_share = 0;  // of the elites, to be candidates again
  bool coloured = false;

  bool operator==(const SearchSpec&) const = default;
};

/// Throws InputError for an option that is out of range, alone or with the spec.
void check(const SearchOptions& options, const SearchSpec& spec);

/// All that a search allocates. Between runs the host's copy of `state` is the true one.
struct SearchMemory {
  SearchMemory(Engine& engine, const SearchOptions& options, const SearchSpec& spec);

  TileBuffer candidates;
  TileBuffer controls;
  TileBuffer costs;
  TileBuffer violations;
  TileBuffer prices;
  TileBuffer noise;
  Buffer rows;  // of controls, if the caller prices them
  Buffer state;
  SearchView host{};
  SearchView device{};
};

}  // namespace cem::detail
