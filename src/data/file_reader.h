#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "data/corpus_files.h"
#include "data/input_stream.h"
#include "data/record.h"

namespace cognate::data {

/// A row or a source file that should give a record, and does not.
struct Broken {
  int64_t line;
  std::string reason;
};

/// A source file that is not meant to give any.
struct Skipped {
  std::string_view noun;  // such as "minified file"
};

using Item = std::variant<Record, Broken, Skipped>;
using Items = std::deque<Item>;

/// Reads one file of a corpus. It sets each record's line and fields.
class FileReader {
 public:
  virtual ~FileReader() = default;
  std::optional<Item> next();

 private:
  /// Adds what the next part of the file gives, which may be nothing. False at the end.
  virtual bool read_more(Items& items) = 0;

  Items items_;
};

/// Source code is known by its name, and a pickle by its name or its first bytes. All else is JSON Lines.
std::unique_ptr<FileReader> open_corpus_file(const CorpusFile& file, const ReadOptions& options);

std::unique_ptr<FileReader> open_source_file(const CorpusFile& file, const ReadOptions& options);
std::unique_ptr<FileReader> open_json_lines(InputStream stream, const ReadOptions& options);
std::unique_ptr<FileReader> open_pickled_list(InputStream stream, const ReadOptions& options);

}  // namespace cognate::data
