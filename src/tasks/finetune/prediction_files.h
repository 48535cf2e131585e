#pragma once

// Files of predictions in CodeXGLUE's layouts.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "tasks/spec.h"

namespace cognate::tasks {

/// What each line of a file says about the row that it names.
class Answers {
 public:
  /// Lines are JSON objects, or else idx<TAB>text.
  Answers(std::string path, bool json);

  const auto& all() const { return by_row_; }
  bool has(std::string_view row) const { return by_row_.contains(std::string(row)); }
  /// A row that has no line is an InputError.
  const std::vector<std::string>& of(const std::string& row) const;

 private:
  using Entry = std::pair<std::string, std::vector<std::string>>;

  Entry read_object(const std::string& text, int64_t line) const;

  std::string path_;
  std::map<std::string, std::vector<std::string>> by_row_;
};

/// An answer counts only the first time that it is given.
std::vector<int64_t> ranks_among(const std::vector<std::string>& answers, std::set<std::string> right);

/// The rows with the true answers.
data::CorpusReader read_true_rows(const TaskSpec& spec, const std::string& data);

}  // namespace cognate::tasks
