#include "tasks/pretrain/directions.h"

#include <ATen/ATen.h>

#include <algorithm>

#include "kernels/matmul.h"

namespace cognate::tasks {
namespace {

at::Tensor leading_eigenvectors(const at::Tensor& symmetric, int64_t count) {
  return std::get<1>(at::linalg_eigh(symmetric)).slice(1, std::max<int64_t>(0, symmetric.size(0) - count)).clone();
}

}  // namespace

Directions::Directions(const at::Tensor& rows) : rows_(rows), scatter_(kernels::matmul(rows.t(), rows)) {}

at::Tensor Directions::of_all(int64_t count) const { return leading_eigenvectors(scatter_, count); }

at::Tensor Directions::scatter_of_means(std::span<const int32_t> groups, int64_t group_count) const {
  constexpr int64_t kGroupsAtOnce = 256;
  at::Tensor scatter = at::zeros_like(scatter_);
  for (int64_t first = 0; first < group_count; first += kGroupsAtOnce) {
    const at::Tensor sums = at::zeros({kGroupsAtOnce, rows_.size(1)});
    std::vector<float> sizes(kGroupsAtOnce);
    for (int64_t row = 0; row < std::ssize(groups); ++row) {
      const int64_t place = groups[row] - first;
      if (place < 0 || place >= kGroupsAtOnce) continue;
      sums[place].add_(rows_[row]);
      ++sizes[place];
    }
    sums.div_(at::tensor(sizes).clamp_min(1).sqrt().unsqueeze(1));
    scatter = kernels::matmul(sums.t(), sums, scatter);
  }
  return scatter;
}

at::Tensor Directions::between(std::span<const int32_t> groups, int64_t count) const {
  constexpr double kShrinkage = 0.5;  // towards the same spread in every direction
  constexpr double kLeastSpread = 1e-3;
  constexpr double kRoundingShare = 5e-5;
  const int64_t group_count = std::ranges::max(groups) + 1;
  at::Tensor across = scatter_of_means(groups, group_count);
  at::Tensor within = scatter_ - across;
  // In groups of copies, `within` is only the rounding error of the two others.
  const double rounding = kRoundingShare * scatter_.trace().item<double>();
  within.diagonal().add_(std::max(kShrinkage * within.diagonal().mean().item<double>(), rounding) + kLeastSpread);
  within = at::linalg_cholesky(within);
  // In these coordinates a group's members spread alike in every direction.
  for (int side = 0; side < 2; ++side) across = at::linalg_solve_triangular(within, across, /*upper=*/false).t();
  return at::linalg_solve_triangular(within.t(), leading_eigenvectors(across, std::min(count, group_count - 1)),
                                     /*upper=*/true);
}

int64_t Directions::bytes(int64_t width) {
  constexpr int64_t kMatrices = 7;  // three of our own, and what LAPACK takes to find eigenvectors
  return kMatrices * width * width * static_cast<int64_t>(sizeof(float));
}

}  // namespace cognate::tasks
