#pragma once

#include <memory>
#include <optional>
#include <string>

#include "data/discover/corpus_files.h"
#include "data/readers/input_stream.h"
#include "data/readers/item.h"

namespace cognate::data {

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

/// What a row on a line gives.
using ReadRow = std::function<Items(const Row& row, int64_t line)>;

/// Source code and CSV are known by their names, Parquet and Arrow by their first bytes, and a pickle by either. Unless
/// the task says otherwise, all else is JSON Lines.
std::unique_ptr<FileReader> open_corpus_file(const CorpusFile& file, const ReadOptions& options);

std::unique_ptr<FileReader> open_source_file(const CorpusFile& file, const ReadOptions& options);
/// JSON Lines or any table, with rows of the caller's own.
std::unique_ptr<FileReader> open_rows(const std::string& path, ReadRow read_row);
/// `read_row`, if it is given, reads the objects.
std::unique_ptr<FileReader> open_json_lines(InputStream stream, const ReadOptions& options, ReadRow read_row = {});
std::unique_ptr<FileReader> open_csv(InputStream stream, ReadRow read_row);
std::unique_ptr<FileReader> open_benchmark(const BenchmarkFiles& files, const ReadOptions& options);
std::unique_ptr<FileReader> open_pickled_list(InputStream stream, const ReadOptions& options);
std::unique_ptr<FileReader> open_trace_tables(const CorpusFile& file, const ReadOptions& options);
std::unique_ptr<FileReader> open_solution_lists(InputStream stream, const ReadOptions& options);

bool starts_solution_lists(std::string_view start);
/// The commits' table, with the issues' and the links' as its companions.
CorpusFile list_trace_tables(const std::string& folder, size_t number, bool needs_links);

}  // namespace cognate::data
