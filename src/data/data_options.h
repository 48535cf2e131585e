#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/config/options.h"
#include "data/readers/corpus_reader.h"
#include "data/sampling/arrangement.h"

namespace cognate::data {

constexpr int64_t kMaxLength = 65536;
/// More inputs are the files of one data set.
constexpr size_t kMostSources = 16;

struct DataOptions {
  std::vector<std::string> train;
  std::vector<double> weights;
  std::vector<std::string> valid;
  double valid_fraction = 0;
  std::string split_by = "file";
  bool drop_duplicates = false;
  std::string language;
  ColumnNames columns;
  std::vector<std::string> pairs;
  std::string batch_by = "auto";
  bool whole_files = false;
  Included include;
  std::string tokenizer;
  std::optional<int64_t> vocab_size;
  bool names_alike = false;
  bool split_names = false;
  bool keep_comments = false;
  int64_t max_length = 1024;
  std::optional<int64_t> train_length;
  bool shuffle = true;
  double subword_alpha = 0.1;
  std::optional<int64_t> workers;
  int64_t edition = 2;
  // No key sets these.
  TaskFormat task_format;
  int64_t memory_room = INT64_MAX;  // for reading, and for training a tokenizer

  void declare(Section section);

  std::vector<Source> sources() const { return make_sources(train, weights); }
  bool is_first_edition() const { return edition == 1; }
  BatchRules batches() const;
  /// The most tokens of a view in training.
  int64_t view_length() const { return std::min(max_length, train_length.value_or(max_length)); }
  /// Of one example's code, in bytes.
  size_t longest_text() const;

  /// Refuses a pipe that would be read twice: the held-out share has a reader of its own, and each rank reads `valid`.
  void check_pipes(int ranks) const;

  /// `scratch` is the folder for temporary files.
  CorpusReader read_training_corpus(const fs::path& scratch = {}) const;
  /// The first `count` held-out records, or a sample of classes or links; none if nothing is held out. Without a
  /// task, they are distinct.
  std::vector<Record> read_held_out(size_t count) const;

 private:
  void declare_corpus(Section section);
  void declare_pairs(Section section);
  ReadOptions read_options(const fs::path& scratch) const;
};

}  // namespace cognate::data
