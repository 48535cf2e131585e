#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/corpus_files.h"
#include "data/file_reader.h"
#include "data/record.h"

namespace cognate::data {

struct ReadOptions {
  /// Take records from several files in turn, and the files in a scrambled order. No seed enters into it.
  bool interleave = false;
  /// A broken row or file is an error, and is not skipped.
  bool strict = false;
  /// This share is held out: whole files of a source folder, else rows, chosen by hash.
  double held_out_share = 0;
  /// Yield what is held out, and not the rest. Broken rows go unreported, since the reader of the rest reports them.
  bool held_out = false;
  /// A source file, or a row that holds one in `content`, is one example and is not split into its functions.
  bool whole_files = false;
  /// The same for such rows alone, so that what is written for each example lines up with the rows.
  bool whole_rows = false;
  /// Given to records that name no language.
  std::string language{};
};

/// Reads the records of a corpus once, in a fixed order. Broken rows are skipped with a warning; an input that is empty
/// or mostly broken is an InputError.
class CorpusReader {
 public:
  CorpusReader(std::vector<std::string> inputs, ReadOptions options);

  std::optional<Record> next();

  /// Rows and source files skipped so far.
  int64_t broken() const { return broken_; }
  /// Identifies the files as they are now, and the options. Zero if that cannot be done.
  uint64_t stamp() const;

 private:
  struct OpenFile {
    const CorpusFile* file;
    std::unique_ptr<FileReader> reader;
  };
  /// Counts rows of JSON Lines, and whole files of source.
  struct Health {
    int64_t units = 0;
    int64_t broken = 0;
    int64_t records = 0;
    size_t files_left = 0;
    bool partly_held_out = false;
    std::string first_fault;
  };

  void open_files();
  void close(const OpenFile& open);
  void note_broken(const CorpusFile& file, const Broken& broken);
  void check_share_broken(size_t input) const;
  bool is_wanted(uint64_t hash) const;

  std::vector<std::string> inputs_;
  ReadOptions options_;
  std::vector<CorpusFile> files_;
  size_t opened_ = 0;
  std::deque<OpenFile> open_;
  std::vector<Health> health_;
  uint64_t records_ = 0;
  int64_t broken_ = 0;
};

}  // namespace cognate::data
