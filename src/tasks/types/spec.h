#pragma once

// The parts of the specs in spec.cpp.

#include "tasks/spec.h"

namespace cognate::tasks {

struct TypesOptions {
  std::string types;

  static void declare(TaskOptions& options, Section section);
};

std::shared_ptr<const Heads> type_heads();
void import_contracode_types(formats::StoredModel& stored, const formats::LoadOptions& options);
data::Items preprocess_typed(data::Record record, data::Use use);
std::unique_ptr<Task> make_types(const TaskContext& context);
Scores evaluate_types(const Evaluation& evaluation);

}  // namespace cognate::tasks
