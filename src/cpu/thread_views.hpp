#pragma once

#include <algorithm>
#include <vector>

#include "cpu/host_memory.hpp"
#include "search/engine.hpp"

namespace cem::detail {

/// Each thread's own view of a search. A table that only pricing needs is one tile of its scratch.
class ThreadViews {
 public:
  /// Makes fewer than `threads` if their scratch would be large beside the candidates.
  ThreadViews(const SearchView& search, int threads)
      : views_(affordable(search, threads), search), scratch_(size(), scratch_floats(search)) {
    for (int thread = 0; thread < size(); ++thread) {
      float* next = scratch_[thread];
      provide_tables(views_[thread], [&](Tiles& table) {
        table.data = next;
        table.one_tile = true;
        next += std::size_t{tile_size} * table.rows;
      });
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(views_.size()); }
  const SearchView& operator[](int thread) const { return views_[thread]; }

 private:
  static std::size_t scratch_floats(SearchView search) {
    std::size_t floats = 0;
    float anywhere = 0;
    provide_tables(search, [&](Tiles& table) {
      table.data = &anywhere;
      floats += std::size_t{tile_size} * table.rows;
    });
    return floats;
  }

  static std::size_t affordable(const SearchView& search, int threads) {
    // A process may take 50 MB besides its candidates. Its code and a long plan need most of that.
    constexpr std::size_t spare_floats = 16'000'000 / sizeof(float);
    const std::size_t room =
        search.problems * search.candidates.floats_per_problem() / 3 + spare_floats;
    return std::clamp<std::size_t>(room / (scratch_floats(search) + 1), 1, threads);
  }

  std::vector<SearchView> views_;
  Arrays<float> scratch_;
};

}  // namespace cem::detail
