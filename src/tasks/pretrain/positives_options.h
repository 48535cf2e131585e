#pragma once

#include <optional>

#include "tasks/task_options.h"

namespace cognate::tasks {

struct MiningOptions {
  bool operator==(const MiningOptions&) const = default;

  int64_t pool = 16'384;
  int64_t every = 500;
  double resolution = 8;
};

/// The mix of pairs that a contrastive objective trains on.
struct PositivesOptions {
  static void declare(TaskOptions& options, Section section);
  double variant_weight() const { return variants.value_or(spans + neighbours > 0 ? 0 : 1); }

  std::optional<double> variants;
  double spans = 0;
  double neighbours = 0;
  MiningOptions mining;
};

}  // namespace cognate::tasks
