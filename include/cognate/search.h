#pragma once

#include <string_view>
#include <vector>

#include "cognate/choices.h"
#include "cognate/error.h"

namespace cognate {

/// Which functions of some folders count, and how they get their vectors.
struct IndexOptions {
  DeviceChoice compute;
  std::string pooling;  // empty for the model's own
  Included include;
  std::vector<std::string> exclude;  // patterns of files and folders
  int64_t min_lines = 1;
  std::string index;  // the folder that keeps the indexes; empty for the user's cache
};

/// Where a function is.
struct Location {
  std::string file;
  int64_t line = 0;
  int64_t last_line = 0;
  std::string name;
  std::string qualified_name;  // empty if it is just `name`
};

struct SearchResult {
  double score = 0;  // a cosine
  Location function;
};

struct SearchOptions : IndexOptions {
  int64_t top = 10;
};

// What `cognate search` does with `--text` and with `--code`. `sources` are folders or files. The best comes first.
std::vector<SearchResult> search_text(const ModelSource& model, const std::vector<std::string>& sources,
                                      std::string_view text, const SearchOptions& options = {});
std::vector<SearchResult> search_code(const ModelSource& model, const std::vector<std::string>& sources,
                                      std::string_view code, const SearchOptions& options = {});

}  // namespace cognate
