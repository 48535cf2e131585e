#pragma once

#include <optional>

#include "data/discover/corpus_files.h"

namespace cognate::data {

/// Whether a folder that holds these paths has BEIR's layout: a corpus, queries, and judgements in `qrels` or `data`.
bool has_benchmark_layout(const std::vector<std::string>& paths);

/// Those of `paths` that make the benchmark for a split. `name` is what messages call their folder.
BenchmarkFiles choose_benchmark_files(const std::vector<std::string>& paths, const Split& split, std::string_view name);

/// The paths of the tables and files of rows in a folder and its subfolders, from that folder.
std::vector<std::string> list_benchmark_candidates(const std::filesystem::path& folder);

/// The one file of a corpus that stands for them all. `prefix` comes before each path.
CorpusFile as_corpus_file(BenchmarkFiles files, const std::string& prefix, size_t number);

/// Those of `paths` that are named for the split, as `data/test-00000-of-00002.parquet` is. If none is named for any
/// split, all of them. A split that is not there is an InputError.
std::vector<std::string> choose_split(const std::vector<std::string>& paths, const Split& split, std::string_view name);

}  // namespace cognate::data
