#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "data/pairs/pair_maker.h"
#include "data/readers/file_reader.h"

namespace cognate::data {

/// Reads the files of one or more inputs in a fixed order, as often as asked, and judges each input's health.
class InputReader {
 public:
  struct Found {
    Record record;
    bool held_out;
  };

  static constexpr size_t kFilesInterleaved = 16;

  explicit InputReader(ReadOptions options) : options_(std::move(options)), pair_maker_(options_.pairs) {}

  /// Only before the first `next`.
  void add_input(const std::string& input, size_t number);

  /// Records of both sides of the split, though whole files of the side that is not wanted may be left unread.
  std::optional<Found> next();
  /// After the end, starts again. Nothing is reported or counted twice.
  void rewind();

  /// Throws an InputError if no row so far has had a column that the user named.
  void check_named_columns(std::string_view input) const;

  int64_t broken() const { return broken_; }
  /// What was skipped for its content.
  const Tally& skipped() const { return skipped_; }
  const std::vector<CorpusFile>& files() const { return files_; }

 private:
  struct OpenFile {
    const CorpusFile* file;
    std::unique_ptr<FileReader> reader;
    Items refined{};  // what the task_format has made of its last record
  };
  struct Health {
    std::string input;
    Tally skipped;
    int64_t broken = 0;
    int64_t records = 0;
    size_t files_left = 0;
    bool partly_unread = false;
    std::string first_fault;
  };

  Health& health_of(const CorpusFile& file);
  void open_files();
  std::optional<Item> next_item(OpenFile& open);
  void close(const CorpusFile& file);
  void note_broken(const CorpusFile& file, const Broken& broken);
  void note_skipped(const CorpusFile& file, const Skipped& skipped);
  void check_share_broken(const Health& health) const;
  /// The side of a source file that goes to one side as a whole; nothing for other files.
  std::optional<bool> is_held_out(const CorpusFile& file) const;
  bool is_held_out(const Record& record) const;
  bool draws_held_out(uint64_t hash) const;

  ReadOptions options_;
  PairMaker pair_maker_;
  std::vector<CorpusFile> files_;
  size_t opened_ = 0;
  std::deque<OpenFile> open_;
  std::map<size_t, Health> health_;       // by the input's number
  std::set<std::string_view> languages_;  // of the source files so far
  bool again_ = false;
  uint64_t refined_ = 0;  // records, in this pass
  int64_t broken_ = 0;
  Tally skipped_;
  Tally named_;  // in the log
};

}  // namespace cognate::data
