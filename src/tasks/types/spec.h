#pragma once

// The parts of the specs in spec.cpp.

#include "tasks/spec.h"

namespace cognate::tasks {

data::Items refine_typed(data::Record record, data::Use use);
std::unique_ptr<Task> make_types(const TaskSetting& setting);
Scores evaluate_types(const Evaluation& evaluation);

}  // namespace cognate::tasks
