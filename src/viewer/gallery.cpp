#include "viewer/gallery.hpp"

#include <algorithm>
#include <cmath>

namespace cem::detail {

constexpr std::size_t worst_kept = 12;
constexpr std::size_t first_kept = 12;

void Gallery::add(const Episode& episode, const ReplayWriter& writer) {
  costs_.push_back(episode.cost());
  const bool finite = std::isfinite(episode.cost());
  const Rank rank{finite, episode.violation() == 0, episode.success(), finite ? -episode.cost() : 0,
                  episode.index()};
  const bool among_first = first_.size() < first_kept;
  if (!among_first && rank > worst_.rbegin()->first) return;

  const Json& replay = worst_[rank] = writer.write(episode);
  if (among_first) first_.emplace_back(rank, replay);
  if (worst_.size() > worst_kept) worst_.erase(std::prev(worst_.end()));
}

Gallery::Selection Gallery::select(std::size_t bytes) const {
  std::map<Rank, const Json*> chosen;
  std::size_t used = 0;
  const auto take = [&](const Rank& rank, const Json& replay) {
    if (chosen.contains(rank)) return true;
    used += dump(replay).size();
    if (used > bytes && !chosen.empty()) return false;
    return chosen.emplace(rank, &replay).second;
  };
  std::size_t worst = 0;
  std::size_t first = 0;
  for (const auto& [rank, replay] : worst_) {
    if (!take(rank, replay)) break;
    ++worst;
    if (!take(first_[first].first, first_[first].second)) break;
    ++first;
  }

  Selection selection;
  for (const auto& [rank, replay] : chosen) selection.episodes.push_back(*replay);
  if (chosen.size() < costs_.size()) {
    selection.note = concat(
        "Replays ", chosen.size(), " of ", costs_.size(), " episodes, which include the worst ",
        worst, first > 0 ? concat(" and the first ", first) : "",
        ". The others are left out to keep the page small, and count only in the totals and "
        "distributions.");
  }
  return selection;
}

}  // namespace cem::detail
