#include "kernels/kernels.hpp"
#include "kernels/launch.cuh"
#include "search/ranking.hpp"

namespace cem::detail {

CEM_DEVICE void CostKeyKernel::operator()(Thread thread) const {
  if (thread.x >= search.samples) return;
  const int number = thread.problem * search.samples + thread.x;
  ranking.keys[number] = key_of_candidate(search, thread.problem, thread.x);
  ranking.order[number] = number;
}

CEM_DEVICE void ProblemKeyKernel::operator()(Thread thread) const {
  if (thread.x < count) ranking.keys[thread.x] = ranking.order[thread.x] / ranking.samples;
}

CEM_DEVICE void StandingKernel::operator()(Thread thread) const {
  const int problem = thread.x;
  if (problem >= search.problems) return;
  // Bisects for the first invalid rank. It tries the last rank first, as usually there is none.
  int finite = 0;
  for (int end = search.samples, rank = end - 1; finite < end; rank = (finite + end) / 2) {
    if (key_of_candidate(search, problem, ranking.candidate(problem, rank)) == invalid_key) {
      end = rank;
    } else {
      finite = rank + 1;
    }
  }
  update_standing(search, problem, finite, ranking.candidate(problem, 0));
}

template void launch(const CostKeyKernel&, CUstream_st*);
template void launch(const ProblemKeyKernel&, CUstream_st*);
template void launch(const StandingKernel&, CUstream_st*);

}  // namespace cem::detail
