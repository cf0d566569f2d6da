#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "base/json.hpp"
#include "cem/episodes.hpp"
#include "viewer/replay.hpp"

namespace cem::detail {

/// Picks the episodes that a page shows, from any number of them: the worst, because they are what
/// needs a look, and the first few, because they are typical.
class Gallery {
 public:
  struct Selection {
    Json episodes = Json::array();  // worst first
    std::string note;               // what was left out, if anything
  };

  void add(const Episode& episode, const ReplayWriter& writer);

  /// At least one episode, and then as many as fit.
  [[nodiscard]] Selection select(std::size_t bytes) const;
  [[nodiscard]] const std::vector<float>& costs() const { return costs_; }

 private:
  /// Orders the worst first: a cost that is not finite, a violation, a failure, a high cost.
  using Rank = std::tuple<bool, bool, bool, float, int>;

  std::map<Rank, Json> worst_;
  std::vector<std::pair<Rank, Json>> first_;
  std::vector<float> costs_;
};

}  // namespace cem::detail
