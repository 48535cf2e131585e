#pragma once

// The directions along which rows of numbers differ most. All tensors are fp32 and on the host.

#include <ATen/core/Tensor.h>

#include <span>

namespace cognate::tasks {

class Directions {
 public:
  /// `rows` [items, width] have a mean of zero, and must outlive it.
  explicit Directions(const at::Tensor& rows);

  /// [width, at most `count`]: the principal components.
  at::Tensor of_all(int64_t count) const;
  /// The same for Fisher's discriminants: the groups differ along them, and a group's members do not. `groups` are
  /// numbered from 0 with no gap, and there are two or more.
  at::Tensor between(std::span<const int32_t> groups, int64_t count) const;

  /// What these hold at most, besides the rows.
  static int64_t bytes(int64_t width);

 private:
  at::Tensor scatter_of_means(std::span<const int32_t> groups, int64_t group_count) const;

  const at::Tensor& rows_;
  at::Tensor scatter_;  // [width, width]
};

}  // namespace cognate::tasks
