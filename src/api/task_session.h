#pragma once

// What evaluate and predict share.

#include <optional>
#include <string>
#include <vector>

#include "api/arguments.h"
#include "api/line_output.h"
#include "cognate/evaluate.h"
#include "tasks/spec.h"

namespace cognate::api {

/// A model at work on a task, and where its predictions go.
class TaskSession {
 public:
  /// `source` and `options` must outlive it.
  TaskSession(const ModelSource& source, const EvaluateOptions& options, data::Use use);

  const tasks::TaskSpec& kind() const { return kind_; }

  data::CorpusReader open(const Input& input) const;
  /// Comes before any of them is read.
  void open_output(std::initializer_list<const data::CorpusReader*> readers);
  tasks::Scores run(std::span<const data::Record> records, std::span<const data::Record> known = {});
  void finish();

 private:
  bool writes() const { return use_ == data::Use::kPredicting || !options_.predictions.empty(); }
  models::Model load();
  void write(std::string_view line);

  const ModelSource& source_;
  const EvaluateOptions& options_;
  data::Use use_;
  formats::StoredModel stored_;
  const tasks::TaskSpec& kind_;
  models::Model model_;
  distributed::Group alone_;
  Tally tally_;
  std::optional<Staged> staged_;
  std::optional<File> file_;
  std::optional<LineOutput> trec_run_;
};

Evaluation make_evaluation(std::string_view task, int64_t examples, const tasks::Scores& scores);

std::vector<data::Record> read_records(data::CorpusReader& reader, size_t most = SIZE_MAX);

}  // namespace cognate::api
