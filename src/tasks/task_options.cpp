#include "tasks/task_options.h"

#include <set>

#include "tasks/spec.h"

namespace cognate::tasks {
namespace {

void declare_kind(Section section, std::string* field, const std::vector<const TaskSpec*>& specs, std::string help) {
  std::vector<std::string> names;
  for (const TaskSpec* spec : specs) {
    names.emplace_back(spec->name);
    if (!spec->help.empty()) help += fmt::format(" `{}` {}.", spec->name, spec->help);
  }
  section.add("kind", field, std::move(help)).choices(std::move(names)).fixed();
}

}  // namespace

const TaskSpec& TaskOptions::spec() const { return *find_spec(kind.empty() ? objective : kind); }

std::vector<int64_t> TaskOptions::nested_widths(int64_t width) const {
  std::set<int64_t> widths;
  for (const double one : dimensions) {
    if (one > static_cast<double>(width) || one != std::floor(one))
      throw InputError("objective.dimensions has {}; give whole numbers up to the vectors' width, {}", one, width);
    widths.insert(std::llround(one));
  }
  widths.erase(width);
  return {widths.begin(), widths.end()};
}

void TaskOptions::declare(Options& table) {
  const std::vector<const TaskSpec*> objectives = specs_of(Stage::kPretraining);
  declare_kind(table.section("objective"), &objective, objectives, "What `cognate pretrain` trains for.");
  declare_own_options(objectives, *this, table.section("objective"));
  table.section("objective")
      .add("dimensions", &dimensions,
           "Matryoshka training: the loss is also taken on each of these first parts of a vector. It applies to the "
           "tasks `search` and `clones` too.")
      .range(1)
      .fixed();

  const std::vector<const TaskSpec*> tasks = specs_of(Stage::kFinetuning);
  Section section = table.section("task");
  declare_kind(section, &kind, tasks,
               fmt::format("What `cognate finetune` trains for; left out, `{}`.", default_task().name));
  section
      .add("freeze_encoder", &freeze_encoder,
           "Train only the head or the decoder; for a task that compares vectors, a projection head. It needs `init`.")
      .fixed();
  section
      .add("augment", &augment,
           "The chance that a program is replaced by a variant. `auto` is 1 if the `augment` section is given, else 0.")
      .range(0, 1)
      .fixed();
  declare_own_options(tasks, *this, section);

  std::set<std::string_view> declared;
  for (const TaskSpec* spec : all_specs()) {
    const OwnSection& extra = spec->section;
    if (!extra.name.empty() && declared.insert(extra.name).second)
      extra.declare(*this, table.section(std::string(extra.name)));
  }
}

}  // namespace cognate::tasks
