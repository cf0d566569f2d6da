#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cem/options.hpp"
#include "cem/team.hpp"

namespace cem::detail {

/// Marks an exception that every rank throws at the same point, so that none is left waiting.
struct OnEveryRank {};

/// Named values, in the order in which a difference is worth reporting.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// How the ranks of a team keep in step. All must make the same calls in the same order.
class Ranks {
 public:
  /// With no team, this process is the only rank.
  explicit Ranks(std::shared_ptr<Team> team = {}) : team_(std::move(team)) {}

  [[nodiscard]] const std::shared_ptr<Team>& team() const { return team_; }
  [[nodiscard]] int size() const { return team_ ? team_->size() : 1; }
  [[nodiscard]] int rank() const { return team_ ? team_->rank() : 0; }

  /// Every rank's value, which is sent as its bytes.
  template <class Value>
  [[nodiscard]] std::vector<Value> gather(const Value& mine) const {
    std::vector<Value> all(size(), mine);
    if (team_) team_->all_gather(std::as_writable_bytes(std::span(all)));
    return all;
  }

  /// Does a step that needs no other rank. If it throws on any rank, this throws on all.
  void together(const std::function<void()>& step) const;

  /// Throws InputError on all ranks, naming the first fact that is not as on rank 0.
  void require_same(const Facts& facts) const;

  /// Ranks on one machine take its GPUs in turn. If `threads` is 0, the returned options have
  /// this rank's part of the cores that it may run on.
  [[nodiscard]] TrainerOptions share_machine(TrainerOptions options) const;

 private:
  [[nodiscard]] std::vector<std::string> gather_text(std::string_view mine) const;

  std::shared_ptr<Team> team_;
};

}  // namespace cem::detail
