#pragma once

#include <optional>

#include "tasks/task_options.h"

namespace cognate::tasks {

struct MocoOptions {
  std::optional<int64_t> queue;
  double momentum = 0.999;

  static void declare(TaskOptions& options, Section section);
};

}  // namespace cognate::tasks
