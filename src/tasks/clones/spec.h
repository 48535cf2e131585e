#pragma once

// The parts of the specs in spec.cpp.

#include "tasks/spec.h"

namespace cognate::tasks {

data::Items preprocess_classes(data::Record record, data::Use use);
std::unique_ptr<Task> make_clones(const TaskContext& context);
Scores evaluate_clones(const Evaluation& evaluation);
Scores score_clones_file(const TaskSpec& spec, const std::string& predictions, const std::string& data);

}  // namespace cognate::tasks
