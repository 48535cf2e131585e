#pragma once

// What evaluate and predict share.

#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.h"
#include "cli/line_output.h"
#include "tasks/spec.h"

namespace cognate::cli {

struct TaskArguments {
  ModelArguments model;
  InputArguments input;
  infer::DeviceChoice compute;
  std::string output;  // for the predictions
  std::string task;
  std::string pooling;
  std::string language;
  int64_t top = 0;
  int64_t beam = 0;
  int64_t max_length = 0;
  bool skip_broken = false;
  // Only `evaluate` sets these.
  std::vector<std::string> known;  // --train
  int64_t adversarial = 0;
  std::string trec_run;

  /// All but the model, the input and the output.
  void declare_options(CLI::App& command);
};

/// A model at work on a task, and where its predictions go.
class TaskSession {
 public:
  /// `arguments` must outlive it.
  TaskSession(const TaskArguments& arguments, data::Use use);

  const tasks::TaskSpec& kind() const { return kind_; }

  data::CorpusReader open(const InputArguments& input) const;
  /// Comes before any of them is read.
  void open_output(std::initializer_list<const data::CorpusReader*> readers);
  tasks::Scores run(std::span<const data::Record> records, std::span<const data::Record> known = {});
  void finish();

 private:
  bool writes() const { return use_ == data::Use::kPredicting || !arguments_.output.empty(); }
  models::Model load();
  void write(std::string_view line);

  const TaskArguments& arguments_;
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

std::vector<data::Record> read_records(data::CorpusReader& reader, size_t most = SIZE_MAX);

}  // namespace cognate::cli
