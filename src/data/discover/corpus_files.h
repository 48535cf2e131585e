#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <optional>
#include "base/tally.h"
#include "data/read_options.h"

namespace cognate::data {

/// The files of a folder in BEIR's layout.
struct BenchmarkFiles {
  std::vector<std::string> corpus;
  std::vector<std::string> queries;
  std::vector<std::string> judgements;  // of one split
};

struct CorpusFile {
  std::string path;
  /// Which of the inputs it came from.
  size_t input = 0;
  /// Of source code, as `source_kind` gives it; empty for a file of rows.
  std::string_view language;
  /// It was found in a folder or by a glob, and not named.
  bool found = false;
  bool skip_if_minified = false;
  /// Of its input's number and its path within that input, so the same wherever the corpus is kept.
  uint64_t name_hash = 0;
  /// The same for the folder of its repository.
  uint64_t repository_hash = 0;
  /// Other files that are read with it.
  std::vector<std::string> companions{};
  /// If it stands for such a folder.
  std::optional<BenchmarkFiles> benchmark{};
};

struct InputFiles {
  std::vector<CorpusFile> files;  // by name
  Tally skipped;
  bool has_splits = false;
};

/// Whether the input has wildcards, and is not the name of something that exists.
bool is_glob(const std::string& input);

/// The files of a corpus's input with this number. A folder or a glob gives its source files, or else its files of
/// rows. An input that gives no file is an InputError.
InputFiles list_input(const std::string& input, size_t number, Included include, Edition edition = Edition::kSecond);

/// The same for any input, which may also be a data set on the hub, or a folder in a layout of the task's.
InputFiles list_any_input(const std::string& input, size_t number, const ReadOptions& options);

/// The source files under a folder, whatever else it holds; or one such file. None is an InputError.
InputFiles list_sources(const std::filesystem::path& place, Included include);

/// "1 binary file, 2 vendored folders, 3 files of other kinds (2 .md, 1 .txt)".
std::string describe_skipped(const Tally& skipped);
/// For the message about an input that gives nothing: what was skipped, and what to do.
std::string advise_on_empty(const Tally& skipped);

/// Changes when a file is written, replaced, added or removed; needs no reading. Zero if one is a pipe.
uint64_t stamp_of(const std::vector<CorpusFile>& files);

}  // namespace cognate::data
