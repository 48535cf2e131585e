#include <algorithm>
#include <deque>

#include "tasks/spec.h"
#include "tokenize/names_alike.h"

namespace cognate::tasks {

COGNATE_LIST_TASK(moco_spec);
COGNATE_LIST_TASK(in_batch_spec);
COGNATE_LIST_TASK(mlm_spec);
COGNATE_LIST_TASK(hybrid_spec);
COGNATE_LIST_TASK(clones_spec);
COGNATE_LIST_TASK(search_spec);
COGNATE_LIST_TASK(trace_spec);
COGNATE_LIST_TASK(types_spec);
COGNATE_LIST_TASK(names_spec);
COGNATE_LIST_TASK(summaries_spec);
COGNATE_LIST_TASK(translation_spec);
COGNATE_LIST_TASK(deobfuscation_spec);

namespace {

std::deque<TaskSpec>& listed_specs() {
  static std::deque<TaskSpec> specs;
  return specs;
}

}  // namespace

bool list_task(TaskSpec spec) {
  listed_specs().push_back(std::move(spec));
  return true;
}

void TaskSpec::check_tokenizer(const tokenize::Tokenizer& tokenizer) const {
  if (takes_names_alike || tokenizer.normalization() != tokenize::kNamesAlike) return;
  throw InputError("{} needs words that this tokenizer makes alike; take a model or a config without data.names_alike",
                   name);
}

data::TaskFormat TaskSpec::task_format(data::Use use, data::Edition edition) const {
  const bool as_first = edition == data::Edition::kFirst && preprocess_first_edition != nullptr;
  return {leaves_plain_encoder() ? "" : std::string(name),
          layout,
          use,
          as_first ? preprocess_first_edition : preprocess,
          as_first && !columns_first_edition.empty() ? columns_first_edition : columns,
          is_retrieval && !as_first};
}

std::vector<const TaskSpec*> all_specs() {
  std::vector<const TaskSpec*> all;
  for (const TaskSpec& spec : listed_specs()) all.push_back(&spec);
  return all;
}

std::vector<const TaskSpec*> specs_of(Stage stage) {
  std::vector<const TaskSpec*> all = all_specs();
  std::erase_if(all, [&](const TaskSpec* spec) { return spec->stage != stage; });
  return all;
}

const TaskSpec* find_spec(std::string_view name) {
  const auto found = std::ranges::find(listed_specs(), name, &TaskSpec::name);
  return found == listed_specs().end() ? nullptr : &*found;
}

const TaskSpec& default_task() { return *std::ranges::find_if(listed_specs(), &TaskSpec::is_default); }

std::vector<std::string> spec_names(const std::function<bool(const TaskSpec&)>& holds) {
  std::vector<std::string> names;
  for (const TaskSpec& spec : listed_specs()) {
    if (holds(spec)) names.emplace_back(spec.name);
  }
  return names;
}

}  // namespace cognate::tasks
