#pragma once

// What the rest of the program knows of a task. Each task's folder has a spec.cpp, which registry.cpp lists.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "augment/augmenter.h"
#include "data/data_options.h"
#include "tasks/finetune/evaluation.h"
#include "tasks/finetune/task_options.h"
#include "tasks/objective.h"

namespace cognate::tasks {

/// What a task is made of. All must outlive it.
struct TaskSetting {
  const TaskOptions& options;
  const ObjectiveOptions& objective;
  const data::DataOptions& data;
  const augment::AugmentOptions& augment;
  const data::RecordStore& corpus;
  models::Model& model;
};

struct TaskSpec {
  std::string_view name;
  /// `objective.kind` names it, and not `task.kind`.
  bool is_objective = false;
  /// Its own keys in the config's `task` section.
  std::vector<std::string_view> keys{};

  // Its data.
  data::Layout layout = data::Layout::kCode;
  /// Checks a record, and may change it or make several.
  data::Items (*refine)(data::Record record, data::Use use) = nullptr;
  /// Instead of `refine`, if Edition::kFirst differs.
  data::Items (*refine_first_edition)(data::Record record, data::Use use) = nullptr;
  /// Its corpora come sorted, so even the first epoch is shuffled as a whole.
  bool shuffles_whole_corpus = false;
  /// If it is set, no other transform keeps the labels.
  std::string_view only_transform{};
  /// Transforms that are off unless the config gives them.
  std::vector<std::string_view> harmful_transforms{};

  // Its model and its loss.
  /// With none, it compares the encoder's vectors.
  models::Head head = models::Head::kNone;
  /// The tokens of a decoder's output, unless the config gives them.
  int64_t output_length = 128;
  /// It teaches the encoder to match text with code.
  bool teaches_text = false;
  std::unique_ptr<Task> (*make)(const TaskSetting& setting) = nullptr;

  // Its scores.
  /// The baselines' scores start with one of kBaselines and an underscore. None if the records lack what it `needs`.
  Scores (*evaluate)(const Evaluation& evaluation) = nullptr;
  std::string_view main_score{};
  std::string_view needs{};
  /// Scoring keeps a number for each pair of records.
  bool scores_pairs = false;
  bool takes_adversarial = false;
  /// Its predictions are lines of an index, a tab and text.
  bool predicts_plain_text = false;
  /// For `cognate score`, if CodeXGLUE has a layout for its predictions. A row without one is an InputError.
  Scores (*score_file)(const TaskSpec& spec, const std::string& predictions, const std::string& data) = nullptr;

  /// Each prediction is made from one record, by a head that any other model lacks.
  bool predicts_singly() const { return head == models::Head::kTypes || head == models::Head::kDecoder; }
  data::TaskFormat task_format(data::Use use, data::Edition edition = data::Edition::kSecond) const;
};

/// Null if there is none.
const TaskSpec* find_task(std::string_view name);
/// What `task.kind` is if it is left out.
const TaskSpec& default_task();
/// Of the tasks for which `holds`, or of all.
std::vector<std::string> task_names(const std::function<bool(const TaskSpec&)>& holds = {});

}  // namespace cognate::tasks
