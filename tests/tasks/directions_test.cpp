#include "tasks/pretrain/directions.h"

#include <ATen/ATen.h>
#include <gtest/gtest.h>

namespace cognate::tasks {
namespace {

/// Column 0 varies most, but within the groups. Only column 1 tells them apart.
TEST(Directions, PassOverWhatVariesInsideTheGroups) {
  constexpr int64_t kGroups = 300;  // more than it sums at once
  at::manual_seed(0);
  const at::Tensor groups = at::arange(10 * kGroups, at::kInt) % kGroups;
  const at::Tensor rows = at::randn({10 * kGroups, 12}) * 0.1;
  rows.select(1, 0).mul_(50);
  rows.select(1, 1).add_(groups / 100.0);
  rows.sub_(rows.mean(0));
  const auto share_of_column = [](const at::Tensor& direction, int64_t column) {
    return (direction[column].abs() / direction.norm()).item<double>();
  };
  const Directions directions(rows);
  EXPECT_GT(share_of_column(directions.of_all(1), 0), 0.99);
  EXPECT_GT(share_of_column(directions.between({groups.const_data_ptr<int32_t>(), 10 * kGroups}, 1), 1), 0.99);
}

TEST(Directions, TellGroupsOfCopiesApart) {
  constexpr int64_t kRows = 16'384;
  at::manual_seed(0);
  const at::Tensor groups = at::arange(kRows, at::kInt) % 4;
  const at::Tensor rows = at::randn({4, 64}).index_select(0, groups);
  rows.sub_(rows.mean(0));
  const at::Tensor found = Directions(rows).between({groups.const_data_ptr<int32_t>(), kRows}, 8);
  EXPECT_EQ(at::linalg_matrix_rank(rows.slice(0, 0, 4).mm(found)).item<int64_t>(), 3);
}

}  // namespace
}  // namespace cognate::tasks
