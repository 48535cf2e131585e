#pragma once

// What the rest of the program knows of an objective or a task. Each has a folder, and one line in registry.cpp.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "augment/augmenter.h"
#include "data/data_options.h"
#include "formats/load_model.h"
#include "tasks/heads.h"
#include "tasks/scoring/evaluation.h"

namespace cognate::tasks {

/// What a `Task` is made of. All must outlive it.
struct TaskContext {
  const TaskOptions& options;
  const data::DataOptions& data;
  const augment::AugmentOptions& augment;
  const data::RecordStore& corpus;
  models::Model& model;
};

/// For `TaskSpec::make`.
template <typename Subclass>
std::unique_ptr<Task> make_task(const TaskContext& context) {
  return std::make_unique<Subclass>(context);
}

enum class Stage : uint8_t {
  kPretraining,  // an objective: `objective.kind` names it, and its keys are in that section
  kFinetuning,   // a task: the same with `task.kind`
};

/// Declares some keys, bound to a struct in `options.own`.
using DeclareOptions = void (*)(TaskOptions& options, Section section);

/// A further section of the config, which applies only to the specs that name it.
struct OwnSection {
  std::string_view name;
  DeclareOptions declare = nullptr;
};

struct TaskSpec {
  std::string_view name;
  Stage stage = Stage::kFinetuning;
  /// What it does, for the help: "predicts masked tokens".
  std::string_view help{};
  /// `task.kind` names it if it is left out.
  bool is_default = false;

  // Its options.
  std::vector<DeclareOptions> options{};
  OwnSection section{};
  /// Replaces each `auto` that depends on the number of examples that the run takes.
  void (*fit_to_run)(TaskOptions& options, const std::function<int64_t()>& count_examples) = nullptr;

  /// Adds to the architecture that `init` gives. A new dense layer starts as the identity.
  void (*extend_model)(const TaskOptions& options, models::ModelOptions& model) = nullptr;

  // Its data.
  data::Layout layout = data::Layout::kCode;
  /// What it reads of a row, besides the usual fields of a `Record`.
  std::vector<data::Column> columns{};
  /// Checks a record, and may change it or make several.
  data::Items (*preprocess)(data::Record record, data::Use use) = nullptr;
  /// Texts search for code. It reads BEIR's layout, takes `data.pairs` and `data.batch_by`, and writes TREC runs.
  bool is_retrieval = false;
  /// Instead of `columns` and `preprocess`, if Edition::kFirst differs.
  std::vector<data::Column> columns_first_edition{};
  data::Items (*preprocess_first_edition)(data::Record record, data::Use use) = nullptr;
  /// It reads only code and predicts no name, so a tokenizer that makes names alike will do.
  bool takes_names_alike = false;
  /// Its corpora come sorted, so even the first epoch is shuffled as a whole.
  bool shuffles_whole_corpus = false;
  /// If it is set, no other transform keeps the labels.
  std::string_view only_transform{};
  /// Transforms that are off unless the config gives them.
  std::vector<std::string_view> harmful_transforms{};

  // Its model and its loss.
  /// The modules that a model keeps for it; null for none.
  std::shared_ptr<const Heads> heads{};
  /// Finds those in a file of another program's, if they are there.
  void (*import_heads)(formats::StoredModel& stored, const formats::LoadOptions& options) = nullptr;
  /// Its loss compares the encoder's vectors, and so can train a projection head.
  bool compares_vectors = false;
  /// It teaches the encoder to match text with code.
  bool teaches_text = false;
  std::unique_ptr<Task> (*make)(const TaskContext& context) = nullptr;

  // Its scores.
  /// For validation, `cognate evaluate` and `cognate predict`. The baselines' scores start with one of
  /// metrics::kBaselines and an underscore. There are none if the records lack `scoring_requires`.
  Scores (*evaluate)(const Evaluation& evaluation) = nullptr;
  /// The score that early stopping watches. Higher is better.
  std::string_view main_score = "top1";
  /// The least that the records must hold, for a message: "two classes".
  std::string_view scoring_requires{};
  /// Each prediction is made from one record, by a head that any other model lacks.
  bool predicts_singly = false;
  /// Scoring keeps a number for each pair of records.
  bool scores_pairs = false;
  // Whether these flags of `evaluate` apply.
  bool takes_adversarial = false;
  bool takes_beam = false;
  bool takes_languages = false;
  /// Its predictions are lines of an index, a tab and text.
  bool predicts_plain_text = false;
  /// For `cognate score`, if CodeXGLUE has a layout for its predictions. A row without one is an InputError.
  Scores (*score_file)(const TaskSpec& spec, const std::string& predictions, const std::string& data) = nullptr;

  /// With nothing to predict, it leaves an encoder for any use. The model then records no task, the run keeps no best
  /// checkpoint, and the `task` section does not apply.
  bool leaves_plain_encoder() const { return evaluate == nullptr; }
  /// "objective" or "task".
  std::string section_name() const { return stage == Stage::kPretraining ? "objective" : "task"; }
  void check_tokenizer(const tokenize::Tokenizer& tokenizer) const;
  data::TaskFormat task_format(data::Use use, data::Edition edition = data::Edition::kSecond) const;
};

/// In the order in which they were listed.
std::vector<const TaskSpec*> all_specs();
std::vector<const TaskSpec*> specs_of(Stage stage);
/// Null if there is none.
const TaskSpec* find_spec(std::string_view name);
const TaskSpec& default_task();
/// Of the specs for which `holds`.
std::vector<std::string> spec_names(const std::function<bool(const TaskSpec&)>& holds);

/// For `COGNATE_LIST_TASK`.
bool list_task(TaskSpec spec);

/// Lists the objective or task that the function `make` gives. It stands in the namespace cognate::tasks.
#define COGNATE_LIST_TASK(make) \
  TaskSpec make();              \
  [[maybe_unused]] const bool make##_is_listed = list_task(make())

}  // namespace cognate::tasks
