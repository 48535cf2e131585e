#pragma once

// The parts of the specs in spec.cpp.

#include "tasks/spec.h"

namespace cognate::tasks {

struct SearchOptions {
  static constexpr int64_t kMostNegatives = 32;

  std::optional<int64_t> hard_negatives;
  bool both_ways = true;
  bool rotate = false;

  static void declare(TaskOptions& options, Section section);
};

struct DistillOptions {
  std::string teacher;
  std::string loss = "auto";
  double weight = 1;
  double contrastive_weight = 1;
  std::optional<double> temperature;

  bool is_on() const { return !teacher.empty() || loss != "auto"; }
  static void declare(TaskOptions& options, Section section);
};

std::vector<data::Column> search_columns();
data::Items preprocess_search(data::Record record, data::Use use);
std::unique_ptr<Task> make_search(const TaskContext& context);
Scores evaluate_search(const Evaluation& evaluation);
Scores score_search_file(const TaskSpec& spec, const std::string& predictions, const std::string& data);

}  // namespace cognate::tasks
