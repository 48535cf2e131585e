#pragma once

// The parts of the specs in spec.cpp.

#include "tasks/spec.h"

namespace cognate::tasks {

data::Items refine_named(data::Record record, data::Use use);
data::Items refine_named_first_edition(data::Record record, data::Use use);
std::unique_ptr<Task> make_generation(const TaskSetting& setting);
Scores evaluate_names(const Evaluation& evaluation);
Scores evaluate_summaries(const Evaluation& evaluation);
Scores score_summaries_file(const TaskSpec& spec, const std::string& predictions, const std::string& data);
data::Items refine_obfuscable(data::Record record, data::Use use);
Scores evaluate_deobfuscation(const Evaluation& evaluation);

}  // namespace cognate::tasks
