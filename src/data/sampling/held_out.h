#pragma once

// The held-out records to score, where the first few would not do.

#include <vector>

#include "data/readers/corpus_reader.h"

namespace cognate::data {

/// All records if there are at most `count`. Otherwise some members of each of some classes, chosen by hashes, so that
/// a corpus that is sorted by `label` gives many classes, and one of small classes gives whole ones.
std::vector<Record> sample_classes(CorpusReader& reader, size_t count);

/// The first records that have both fields, and if they are fewer than `count`, the first that lack one. Of a
/// benchmark, the first queries with their documents, and others up to `count`.
std::vector<Record> sample_pairs(CorpusReader& reader, size_t count, std::string_view query, std::string_view answer);

}  // namespace cognate::data
