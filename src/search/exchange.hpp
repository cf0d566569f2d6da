#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "cem/team.hpp"
#include "search/engine.hpp"
#include "search/memory.hpp"

namespace cem::detail {

/// Deals a search's tiles to the ranks of a team, and brings every rank the prices of them all.
/// The last ranks may get fewer tiles, or none.
class Exchange {
 public:
  Exchange(Team& team, Engine& engine, TileBuffer& prices, int problems)
      : team_(team),
        engine_(engine),
        prices_(prices),
        tiles_(problems * prices.host.tiles()),
        tiles_each_(divide_up(tiles_, team.size())),
        blocks_(bytes(tiles_each_) * team.size()) {
    prices.fetch(engine);
  }

  [[nodiscard]] Share share() const {
    const int first = std::min(team_.rank() * tiles_each_, tiles_);
    return {first, std::min(first + tiles_each_, tiles_)};
  }

  void run() {
    const auto [first, end] = share();
    prices_.fetch(engine_);
    std::byte* table = prices_.buffer.host.get();
    std::copy(table + bytes(first), table + bytes(end), blocks_.data() + bytes(first));
    team_.all_gather(blocks_);
    std::copy_n(blocks_.data(), bytes(tiles_), table);
    engine_.upload(prices_.buffer);
  }

 private:
  [[nodiscard]] std::size_t bytes(int tiles) const {
    return sizeof(float) * tile_size * prices_.host.rows * tiles;
  }

  Team& team_;
  Engine& engine_;
  TileBuffer& prices_;
  int tiles_;
  int tiles_each_;
  std::vector<std::byte> blocks_;
};

}  // namespace cem::detail
