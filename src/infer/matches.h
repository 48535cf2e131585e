#pragma once

// Questions to an index. Answers refer to it, and come best first.

#include <vector>

#include "cognate/search.h"
#include "infer/index.h"

namespace cognate::infer {

struct Place {
  const IndexedFile* file;
  const IndexedFunction* function;
};

struct Match {
  float score;  // a cosine
  Place place;
};

Location location_of(const Place& place);

/// The functions of at least `min_lines` lines. A file with several paths counts once.
std::vector<Place> list_functions(std::span<const Index> indexes, int64_t min_lines);

/// Each chunk of `query` takes its nearest chunk of a function, whose score is their mean.
std::vector<Match> search(std::span<const Place> functions, std::span<const float> query, const RowFormat& format,
                          size_t top);

}  // namespace cognate::infer
