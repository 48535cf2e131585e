#pragma once

// The fine-tuning tasks. Each has its files, and a line in the table in task_kinds.cpp.

#include <memory>
#include <optional>
#include <string>

#include "augment/augmenter.h"
#include "data/data_options.h"
#include "models/model.h"
#include "tasks/objective.h"

namespace cognate::tasks {

struct TaskOptions {
  std::string kind;  // empty in pretraining
  bool freeze_encoder = false;
  std::optional<double> augment;
  double temperature = 0.05;
  int64_t hard_negatives = 1;
  std::string architecture = "siamese";
  int64_t negatives = 2;
  std::string types;

  void declare(Section section);
  /// And so has no head, but for a projection.
  bool compares_vectors() const { return kind == "clones" || kind == "search"; }
};

/// What a task is made of. All must outlive it.
struct TaskSetting {
  const TaskOptions& options;
  const ObjectiveOptions& objective;
  const data::DataOptions& data;
  const augment::AugmentOptions& augment;
  const data::RecordStore& corpus;
  models::Model& model;
};

/// One evaluation. Every rank has all the records, works on a share of them, and gets the same scores.
struct Evaluation {
  const models::Model& model;
  std::span<const data::Record> records;
  const distributed::Group& group;
  Tally& tally;  // counts what was "truncated"
  Memo& memo;
  /// If false, it only predicts, and the records need no labels.
  bool scored = true;
  /// If set, it takes the predictions, as lines with their ends.
  std::function<void(std::string_view)> write{};
  /// What a baseline learns from. With none, it learns from the records but for the one that it predicts.
  std::span<const data::Record> known{};

  std::string pooling{};    // empty for the model's
  int64_t adversarial = 0;  // transformed copies
  int64_t beam = 0;         // 0 for the model's
  int64_t top = 0;          // answers in a line; 0 for the task's number
  augment::Grammars grammars = augment::Grammars::kAll;

  /// Adds the baselines' scores, which `score` gives the first time.
  void add_baselines(Scores& scores, const std::function<Scores()>& score) const;
  /// The pooling of the vectors to compare.
  std::string vector_kind() const;
};

struct TaskKind {
  std::string_view name;
  data::Layout layout;
  data::Items (*refine)(data::Record record, data::Use use);
  std::unique_ptr<Task> (*make)(const TaskSetting& setting);
  /// The baselines' scores start with one of kBaselines and an underscore. None if the records lack what it `needs`.
  Scores (*evaluate)(const Evaluation& evaluation);
  std::string_view main_score;
  std::string_view needs;
  /// Each prediction is made from one record, by a head that any other model lacks.
  bool predicts_singly;
  /// Instead of `refine`, if Edition::kFirst differs.
  data::Items (*refine_first_edition)(data::Record record, data::Use use) = nullptr;

  data::TaskFormat task_format(data::Use use, data::Edition edition = data::Edition::kSecond) const;
};

/// Also "deobfuscate".
const TaskKind& task_kind(std::string_view name);
/// The values of `task.kind`.
std::vector<std::string> task_names();

/// One field of each record.
std::vector<std::string> texts_of(std::span<const data::Record> records, std::string_view field);
/// What predictions call a record: its `index`, or else its place in the input.
std::string index_of(const data::Record& record);

}  // namespace cognate::tasks
