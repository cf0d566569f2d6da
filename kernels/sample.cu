#include <curand_kernel.h>

#include "kernels/kernels.hpp"
#include "kernels/launch.cuh"
#include "search/sampling.hpp"
#include "search/shaping.hpp"

namespace cem::detail {
namespace {

struct Normals {
  Single values[rows_per_block];
};

/// cuRAND's counter is (offset / 4, subsequence), which lays out as Stream says.
CEM_DEVICE Normals draw(const Stream& stream, int member, int block) {
  const auto join = [](std::uint64_t high, std::uint64_t low) { return high << 32U | low; };
  curandStatePhilox4_32_10_t state;
  curand_init(stream.key, join(stream.channel, member), rows_per_block * join(stream.round, block),
              &state);
  const float4 normals = curand_normal4(&state);
  return {{normals.x, normals.y, normals.z, normals.w}};
}

}  // namespace

CEM_DEVICE void SampleKernel::operator()(Thread thread) const {
  if (thread.x >= search.population(iteration)) return;
  const Normals drawn =
      draw(search.candidate_stream(thread.problem, iteration), thread.x, thread.row);
  if (search.covariance == nullptr && search.colour == nullptr) {
    Placer<Single>(search, thread.problem, thread.x).place_independent(thread.row, drawn.values);
  } else {
    store_block(normals, thread.problem, thread.x, thread.row, drawn.values);
  }
}

CEM_DEVICE void CorrelateKernel::operator()(Thread thread) const {
  if (thread.x >= search.population(iteration)) return;
  Placer<Single>(search, thread.problem, thread.x).place_correlated(thread.row, normals);
}

CEM_DEVICE void PlanShapeKernel::operator()(Thread thread) const {
  if (thread.x >= search.population(iteration)) return;
  if (search.colour != nullptr)
    Placer<Single>(search, thread.problem, thread.x).place_coloured(thread.row, normals);
  if (search.plan.shaped) shape_candidate<Single>(search, thread.problem, thread.x, thread.row);
}

CEM_DEVICE void RowsKernel::operator()(Thread thread) const {
  if (thread.x >= table.members) return;
  const int first = thread.row * rows_per_block;
  for (int row = first; row < cem::min(first + rows_per_block, table.rows); ++row)
    rows[row_major(table, thread.problem, thread.x, row)] = table.at(thread.problem, thread.x, row);
}

CEM_DEVICE void NoiseKernel::operator()(Thread thread) const {
  if (thread.x >= search.scenarios()) return;
  const Stream stream = search.process_noise_stream(thread.problem, iteration);
  store_block(search.noise, thread.problem, thread.x, thread.row,
              draw(stream, thread.x, thread.row).values);
}

template void launch(const SampleKernel&, CUstream_st*);
template void launch(const CorrelateKernel&, CUstream_st*);
template void launch(const PlanShapeKernel&, CUstream_st*);
template void launch(const RowsKernel&, CUstream_st*);
template void launch(const NoiseKernel&, CUstream_st*);

}  // namespace cem::detail
