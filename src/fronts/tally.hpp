#pragma once

#include <span>

#include "cem/episodes.hpp"

namespace cem::detail {

/// Adds up episodes into a Score, and passes each to the caller's callback.
class Tally {
 public:
  /// Throws InputError if the model cannot run these episodes.
  Tally(const ModelType& type, const EpisodeOptions& options);

  [[nodiscard]] int episodes() const { return episodes_; }
  [[nodiscard]] bool traced() const { return static_cast<bool>(options_.on_episode); }
  /// Null if the model draws it.
  [[nodiscard]] const float* start(int episode) const;

  /// Takes the next episode, laid out as RecordLayout says.
  void add(std::span<const float> record);
  [[nodiscard]] Score score(Backend backend) const;

 private:
  const ModelType& type_;
  const EpisodeOptions& options_;
  int episodes_;
  int added_ = 0;
  int successes_ = 0;
  int violations_ = 0;
  double cost_ = 0;
};

}  // namespace cem::detail
