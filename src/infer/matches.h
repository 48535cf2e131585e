#pragma once

// Questions to an index. Answers refer to it, and come best first.

#include <vector>

#include "infer/index.h"

namespace cognate::infer {

struct Place {
  const IndexedFile* file;
  const IndexedFunction* function;
};

struct Match {
  float score;  // a cosine
  std::vector<Place> places;
};

/// The functions of at least `min_lines` lines. A file with several paths counts once.
std::vector<Place> list_functions(std::span<const Index> indexes, int64_t min_lines);

/// One place in each match. Each chunk of `query` takes its nearest chunk of a function, whose score is their mean.
std::vector<Match> search(std::span<const Place> functions, std::span<const float> query, const RowFormat& format,
                          size_t top);

constexpr size_t kMostPartners = 5;

/// Each group of functions with the same text, at a score of 1. Then pairs of different texts that score `threshold` or
/// more, by the mean of their chunks: the kMostPartners best of each text, which stands by its first place. A function
/// is never paired with one inside it.
std::vector<Match> find_clones(std::span<const Place> functions, const RowFormat& format, float threshold);

}  // namespace cognate::infer
