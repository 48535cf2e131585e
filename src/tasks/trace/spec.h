#pragma once

// The parts of the specs in spec.cpp.

#include "tasks/spec.h"

namespace cognate::tasks {

std::unique_ptr<Task> make_trace(const TaskSetting& setting);
Scores evaluate_trace(const Evaluation& evaluation);

}  // namespace cognate::tasks
