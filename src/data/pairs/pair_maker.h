#pragma once

#include <array>

#include "data/pairs/git_history.h"
#include "data/readers/file_reader.h"

namespace cognate::data {

/// Where the text of a pair comes from. A record has it in the field `kind`.
constexpr std::array<std::string_view, 3> kPairKinds{"docs", "names", "commits"};

/// Makes pairs of a text and a function, and leaves out boilerplate.
class PairMaker {
 public:
  explicit PairMaker(std::vector<std::string> kinds) : kinds_(std::move(kinds)) {}

  /// Gives the pairs of the functions that `functions` reads from `file`. This object must outlive it.
  std::unique_ptr<FileReader> open(const CorpusFile& file, std::unique_ptr<FileReader> functions);

 private:
  class Reader;

  bool makes(std::string_view kind) const;
  std::vector<std::string> commit_queries(const std::string& file, std::span<const Record> functions);
  /// `from_commit` may be empty. The text of a row is taken as it is written.
  void add_pairs(Record function, const std::string& from_commit, bool is_row, Items& items) const;

  std::vector<std::string> kinds_;
  std::map<fs::path, GitHistory> histories_;
};

}  // namespace cognate::data
