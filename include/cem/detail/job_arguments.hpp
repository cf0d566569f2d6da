#pragma once

#include <cstdint>

#include "cem/detail/search_view.hpp"

namespace cem::detail {

/// Price every candidate of a search in every scenario.
struct PricingJob {
  SearchView search;
  int iteration;
};

/// Run one policy through many episodes.
struct EpisodeJob {
  const void* model;
  const float* scaling;
  const float* weights;
  std::uint64_t key;
  int first_episode;
  int episodes;
  int steps;
  bool traced;
  Tiles starts;  // with no data, the model draws them
  Tiles records;
};

}  // namespace cem::detail
