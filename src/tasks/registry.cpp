#include <algorithm>

#include "tasks/spec.h"

namespace cognate::tasks {

using MakeSpec = TaskSpec();
MakeSpec clones_spec, search_spec, trace_spec, types_spec, names_spec, summaries_spec, deobfuscation_spec;

namespace {

/// In the order of the help.
const std::vector<TaskSpec>& all_tasks() {
  static const std::vector<TaskSpec> specs{clones_spec(), search_spec(),    trace_spec(),        types_spec(),
                                           names_spec(),  summaries_spec(), deobfuscation_spec()};
  return specs;
}

}  // namespace

data::TaskFormat TaskSpec::task_format(data::Use use, data::Edition edition) const {
  const bool as_first = edition == data::Edition::kFirst && refine_first_edition != nullptr;
  return {std::string(name), layout, use, as_first ? refine_first_edition : refine};
}

const TaskSpec* find_task(std::string_view name) {
  const auto found = std::ranges::find(all_tasks(), name, &TaskSpec::name);
  return found == all_tasks().end() ? nullptr : &*found;
}

const TaskSpec& default_task() { return all_tasks().front(); }

std::vector<std::string> task_names(const std::function<bool(const TaskSpec&)>& holds) {
  std::vector<std::string> names;
  for (const TaskSpec& spec : all_tasks()) {
    if (!holds || holds(spec)) names.emplace_back(spec.name);
  }
  return names;
}

}  // namespace cognate::tasks
