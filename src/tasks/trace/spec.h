#pragma once

// The parts of the specs in spec.cpp.

#include "tasks/spec.h"

namespace cognate::tasks {

struct TraceOptions {
  std::string architecture = "siamese";
  int64_t negatives = 2;

  static std::vector<std::string> architectures() { return {"siamese", "twin", "cross"}; }
  static void declare(TaskOptions& options, Section section);
};

std::shared_ptr<const Heads> trace_heads();
void import_tracebert_head(formats::StoredModel& stored, const formats::LoadOptions& options);
std::unique_ptr<Task> make_trace(const TaskContext& context);
Scores evaluate_trace(const Evaluation& evaluation);

}  // namespace cognate::tasks
