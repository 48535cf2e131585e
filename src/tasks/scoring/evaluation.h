#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "augment/grammars.h"
#include "models/model.h"
#include "tasks/task.h"

namespace cognate::tasks {

/// One evaluation. Every rank has all the records, works on a share of them, and gets the same scores.
struct Evaluation {
  const models::Model& model;
  std::span<const data::Record> records;
  const distributed::Group& group;
  Tally& tally;  // counts what was "truncated"
  EvaluationCache& cache;
  /// If false, it only predicts, and the records need no labels.
  bool scored = true;
  /// If set, it takes the predictions, as lines with their ends.
  std::function<void(std::string_view)> write{};
  /// The same for a ranking in TREC's format.
  std::function<void(std::string_view)> write_run{};
  /// What a baseline learns from. With none, it learns from the records but for the one that it predicts.
  std::span<const data::Record> known{};

  std::string pooling{};      // empty for the model's
  int64_t adversarial = 0;    // transformed copies
  int64_t beam = 0;           // 0 for the model's
  int64_t output_length = 0;  // the same
  std::optional<double> length_penalty{};
  std::string from{};  // the languages of a translation; empty for each row's own
  std::string to{};
  int64_t top = 0;  // answers in a line; 0 for the task's number
  augment::Grammars grammars = augment::Grammars::kAll;
  bool uses_prompts = true;

  /// Adds the baselines' scores, which `score` gives the first time.
  void add_baselines(Scores& scores, const std::function<Scores()>& score) const;
  /// The pooling of the vectors to compare.
  std::string compared_pooling() const;
};

/// One field of each record.
std::vector<std::string> texts_of(std::span<const data::Record> records, std::string_view field);
/// What predictions call a record: its `index`, or else its place in the input.
std::string index_of(const data::Record& record);

}  // namespace cognate::tasks
