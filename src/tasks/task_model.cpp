#include "tasks/task_model.h"
#include "formats/task_description.h"

namespace cognate::tasks {
namespace {

const Heads* heads_of(const models::TaskShape& shape) {
  return shape.has_head() && task_of(shape) != nullptr ? task_of(shape)->heads.get() : nullptr;
}

void check_heads(formats::StoredModel& stored) {
  if (!stored.task.has_head() || !stored.task_problem.empty()) return;
  formats::require_task_key(!stored.task.kind.empty(), "kind", stored.config_path);
  const TaskSpec* task = task_of(stored.task);
  if (task == nullptr) {
    mark_heads_unusable(stored, stored.task.kind,
                        fmt::format("{} has a head for the task {}, which this program does not know; upgrade Cognate",
                                    printable(stored.path), printable(stored.task.kind)));
  } else if (task->heads == nullptr) {
    formats::require_task_key(false, stored.task.heads.begin().key(), stored.config_path);
  } else {
    try {
      task->heads->check_stored(stored);
    } catch (const Json::exception& error) {
      mark_heads_unusable(stored, stored.task.kind,
                          fmt::format("{}: unexpected content ({}); restore the file from a copy",
                                      printable(stored.config_path), printable(error.what())));
    }
  }
}

}  // namespace

formats::StoredModel open_model(const std::string& model, const formats::LoadOptions& options) {
  formats::StoredModel stored = formats::open_model(model, options);
  check_heads(stored);
  for (const TaskSpec* spec : all_specs()) {
    if (spec->import_heads != nullptr) spec->import_heads(stored, options);
  }
  if (options.encoder != formats::LoadOptions().encoder) stored.task = {};  // a head goes with the main encoder
  return stored;
}

models::Model make_model(models::Description description) {
  models::Model model(std::move(description));
  if (const Heads* heads = heads_of(model.description().task)) heads->add_to(model);
  model.record_task_modules();
  return model;
}

models::Model load_task_model(const formats::StoredModel& stored) {
  models::Description description = stored.description();
  if (!stored.task_problem.empty()) throw InputError("{}", stored.task_problem);
  description.task = stored.task;
  models::Model model = make_model(std::move(description));
  formats::WeightReader reader(stored);
  for (const auto& [name, module] : model.modules()) reader.read(name, *module);
  if (!stored.is_ours()) reader.log_report();
  return model;
}

const TaskSpec* task_of(const models::TaskShape& shape) {
  const TaskSpec* spec = find_spec(shape.kind);
  return spec == nullptr || spec->leaves_plain_encoder() ? nullptr : spec;
}

bool has_text_encoder(const models::TaskShape& shape) {
  return heads_of(shape) != nullptr && heads_of(shape)->has_text_encoder(shape);
}

bool reads_pairs(const models::TaskShape& shape) {
  return heads_of(shape) != nullptr && heads_of(shape)->reads_pairs(shape);
}

void mark_heads_unusable(formats::StoredModel& stored, const std::string& task, const std::string& problem) {
  stored.task.kind = task;
  stored.task.heads = {{"usable", false}};
  stored.task_problem = problem;
}

}  // namespace cognate::tasks
