#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "data/read_options.h"
#include "data/readers/duplicates.h"
#include "data/readers/input_reader.h"
#include "data/source.h"
#include "data/store/record.h"

namespace cognate::data {

/// Reads the records of a corpus once, in an order that depends only on the files and the options. Broken rows are
/// skipped with a warning, and all else that is skipped is counted in the log. An input that is empty or mostly broken
/// is an InputError.
class CorpusReader {
 public:
  CorpusReader(const std::vector<std::string>& inputs, ReadOptions options);

  std::optional<Record> next();

  /// Rows and source files skipped so far.
  int64_t broken() const;
  const std::vector<Source>& sources() const { return sources_; }
  /// Those that it may read. They are its own, and keep their order until the first `next`.
  std::vector<const CorpusFile*> files() const;

  /// An estimate of the most that reading source files holds. It is made only if the options limit that.
  int64_t reading_bytes() const { return reading_bytes_; }

  /// Identifies the files as they are now, and the options. Zero if that cannot be done.
  uint64_t stamp() const;

 private:
  /// One input with a weight, or all inputs if there are no weights.
  struct Part {
    std::unique_ptr<InputReader> reader;
    std::optional<InputReader::Found> ahead;
    double weight = 1;
    uint64_t taken = 0;         // records that are not held out, in all passes
    uint64_t taken_before = 0;  // before this pass
    uint64_t size = 0;          // the same in the first pass
    uint64_t place = 0;         // in this pass
    int64_t passes = 0;         // that are complete
  };

  /// The part that is furthest behind its share.
  size_t choose_part() const;
  bool is_duplicate(const Record& record, uint64_t place);
  /// Counts what a part has given, and says whether to yield it.
  bool admit(size_t index, const InputReader::Found& found);
  void check_group_is_whole(const InputReader::Found& found);
  void finish_pass(size_t index);
  void report() const;

  std::vector<Source> sources_;
  ReadOptions options_;
  std::vector<Part> parts_;
  size_t unfinished_ = 0;  // parts that have not been read through
  Duplicates duplicates_;
  std::unordered_map<uint64_t, bool> held_out_groups_;  // only when the split is by repository
  int64_t reading_bytes_ = 0;
  int64_t dropped_ = 0;
  uint64_t records_ = 0;
};

/// "2 broken rows or files were skipped".
std::string describe_broken(int64_t count);

}  // namespace cognate::data
