#pragma once

#include <optional>
#include <string>

#include "base/config/own_options.h"

namespace cognate::tasks {

struct TaskSpec;

/// The config's sections `objective` and `task`, and any that a task adds.
struct TaskOptions {
  std::string objective = "moco";
  std::string kind;  // empty in pretraining
  bool freeze_encoder = false;
  std::optional<double> augment;
  std::vector<double> dimensions;
  /// The keys that only some objectives or tasks have.
  OwnOptions own;

  /// That of `kind`, or in pretraining of `objective`.
  const TaskSpec& spec() const;
  /// Those of `dimensions` that are below the vectors' `width`. One above it is an InputError.
  std::vector<int64_t> nested_widths(int64_t width) const;
  void declare(Options& table);
};

}  // namespace cognate::tasks
