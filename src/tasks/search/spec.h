#pragma once

// The parts of the specs in spec.cpp.

#include "tasks/spec.h"

namespace cognate::tasks {

struct SearchOptions {
  int64_t hard_negatives = 1;

  static void declare(TaskOptions& options, Section section);
};

std::unique_ptr<Task> make_search(const TaskContext& context);
Scores evaluate_search(const Evaluation& evaluation);
Scores score_search_file(const TaskSpec& spec, const std::string& predictions, const std::string& data);

}  // namespace cognate::tasks
