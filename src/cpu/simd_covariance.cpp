// Compiled once for each instruction set, which also hides this copy of Eigen from a user's.
// Eigen's matrix products and LLT allocate for large sizes, so this uses only products that do not.

#include <Eigen/Core>
#include <algorithm>

#include "cpu/simd_stages.hpp"
#include "search/refit.hpp"

namespace cem::detail {
namespace {

using Matrix = Eigen::Map<Eigen::MatrixXd>;

/// A column for each elite, less their mean, and padded with zeros to whole tiles.
Matrix centred_elites(const SearchView& search, int problem, const float* weights,
                      double* scratch) {
  const int height = divide_up(search.dimension, tile_size) * tile_size;
  Eigen::Map<Eigen::VectorXd> mean(scratch, height);
  Matrix elites(scratch + height, height, search.standing[problem].elites);
  mean.setZero();
  elites.bottomRows(height - search.dimension).setZero();
  for (int candidate = 0, found = 0; found < elites.cols(); ++candidate) {
    if (weights[candidate] == 0) continue;
    for (int row = 0; row < search.dimension; ++row)
      elites(row, found) = search.candidate(problem, candidate, row);
    mean += elites.col(found++);
  }
  mean /= static_cast<double>(elites.cols());
  elites.colwise() -= mean;
  return elites;
}

/// Goes by patches whose sums fit in eight registers.
[[gnu::flatten]] void refit_entries(const SearchView& search, int iteration, int problem,
                                    const Matrix& elites) {
  constexpr int height = 2 * EIGEN_IDEAL_MAX_ALIGN_BYTES / int{sizeof(double)};
  constexpr int width = 4;
  const int size = search.dimension;
  for (int top = 0; top < size; top += height) {
    const int bottom = std::min(top + height, size);
    for (int left = 0; left < bottom; left += width) {
      Eigen::Matrix<double, height, width> sums = Eigen::Matrix<double, height, width>::Zero();
      for (const auto& elite : elites.colwise()) {
        for (int i = 0; i < width; ++i) sums.col(i) += elite.segment<height>(top) * elite[left + i];
      }
      sums /= static_cast<double>(elites.cols());
      for (int column = left; column < left + width; ++column) {
        for (int row = std::max(top, column); row < bottom; ++row) {
          refit_covariance_entry(search, problem, row, column, iteration,
                                 sums(row - top, column - left));
        }
      }
    }
  }
}

void factorise(const SearchView& search, int problem, double* scratch) {
  const int size = search.dimension;
  const std::size_t first = search.entry(problem, 0, 0);
  const Matrix covariance(search.covariance + first, size, size);
  Eigen::Map<Eigen::MatrixXf> rounded(search.factor + first, size, size);
  Eigen::Map<Eigen::VectorXd> work(scratch, size);
  Matrix factor(scratch + size, size, size);
  for (int column = 0; column < size; ++column) {
    const int below = size - column;
    work.tail(below).noalias() =
        factor.bottomLeftCorner(below, column) * factor.row(column).head(column).transpose();
    const double pivot = cholesky_pivot(search, problem, column, work[column]);
    factor.col(column).tail(below) = (covariance.col(column) - work).tail(below) / pivot;
    factor(column, column) = pivot;
    rounded.col(column).tail(below) = factor.col(column).tail(below).cast<float>();
  }
}

}  // namespace

void refit_covariance(const SearchView& search, int iteration, int problem, const float* weights,
                      double* scratch) {
  refit_entries(search, iteration, problem, centred_elites(search, problem, weights, scratch));
  factorise(search, problem, scratch);
}

}  // namespace cem::detail
