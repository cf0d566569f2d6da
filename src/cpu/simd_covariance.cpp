// Compiled once for each instruction set, which also hides this copy of Eigen from a user's.
// Eigen's matrix products and LLT allocate for large sizes, so this uses matrix-vector products.

#include <Eigen/Core>

#include "cpu/simd_stages.hpp"
#include "search/refit.hpp"

namespace cem::detail {

void refit_covariance(const SearchView& search, int iteration, int problem, const float* weights,
                      double* scratch) {
  const int size = search.dimension;
  Eigen::Map<Eigen::VectorXd> work(scratch, size);

  Eigen::Map<Eigen::MatrixXd> elites(scratch + size, size, search.standing[problem].elites);
  work.setZero();
  for (int candidate = 0, found = 0; found < elites.cols(); ++candidate) {
    if (weights[candidate] == 0) continue;
    for (int row = 0; row < size; ++row)
      elites(row, found) = search.candidates.at(problem, candidate, row);
    work += elites.col(found++);
  }
  const auto count = static_cast<double>(elites.cols());
  work /= count;
  elites.colwise() -= work;
  for (int column = 0; column < size; ++column) {
    const int below = size - column;
    work.tail(below).noalias() = elites.bottomRows(below) * elites.row(column).transpose();
    for (int row = column; row < size; ++row) {
      refit_covariance_entry(search, problem, row, column, iteration, work[row] / count);
    }
  }

  const std::size_t first = search.entry(problem, 0, 0);
  const Eigen::Map<Eigen::MatrixXd> covariance(search.covariance + first, size, size);
  Eigen::Map<Eigen::MatrixXf> rounded(search.factor + first, size, size);
  Eigen::Map<Eigen::MatrixXd> factor(scratch + size, size, size);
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

}  // namespace cem::detail
