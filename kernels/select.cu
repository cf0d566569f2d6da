#include "kernels/kernels.hpp"
#include "kernels/launch.cuh"
#include "search/ranking.hpp"

namespace cem::detail {

CEM_DEVICE void CostKeyKernel::operator()(Thread thread) const {
  if (thread.x >= search.samples) return;
  const int number = thread.problem * search.samples + thread.x;
  float& cost = search.prices.at(thread.problem, thread.x, 0);
  if (thread.x >= search.population(iteration)) {
    cost = NAN;
  } else if (!reduced) {
    reduce_rollouts<Single>(search, thread.problem, thread.x);
  }
  ranking.keys[number] = cost_key(cost);
  ranking.order[number] = number;
}

CEM_DEVICE void ViolationKeyKernel::operator()(Thread thread) const {
  if (thread.x >= search.problems * search.samples) return;
  const int number = ranking.order[thread.x];
  ranking.keys[thread.x] =
      rank_key(price_of(search, number / search.samples, number % search.samples)) >> 32U;
}

CEM_DEVICE void ProblemKeyKernel::operator()(Thread thread) const {
  if (thread.x < count) ranking.keys[thread.x] = ranking.order[thread.x] / ranking.samples;
}

CEM_DEVICE void StandingKernel::operator()(Thread thread) const {
  const int problem = thread.x;
  if (problem >= search.problems) return;
  // Bisects for the first invalid rank. It tries the last rank first, as usually there is none.
  int finite = 0;
  for (int end = search.population(iteration), rank = end - 1; finite < end;
       rank = (finite + end) / 2) {
    if (cost_key(search.prices.at(problem, ranking.candidate(problem, rank), 0)) ==
        invalid_key<std::uint32_t>) {
      end = rank;
    } else {
      finite = rank + 1;
    }
  }
  update_standing(search, problem, iteration, finite, ranking.candidate(problem, 0));
}

template void launch(const CostKeyKernel&, CUstream_st*);
template void launch(const ViolationKeyKernel&, CUstream_st*);
template void launch(const ProblemKeyKernel&, CUstream_st*);
template void launch(const StandingKernel&, CUstream_st*);

}  // namespace cem::detail
