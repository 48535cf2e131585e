#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "data/readers/input_stream.h"

namespace cognate::data {

constexpr size_t kMaxLineBytes = 32 << 20;

/// Streams the lines of a text file, in UTF-8.
class LineReader {
 public:
  struct Line {
    int64_t number;
    std::string text;  // empty if too long
    bool too_long;
  };

  explicit LineReader(InputStream stream) : stream_(std::move(stream)) {}
  std::optional<Line> next();

 private:
  /// Replaces the buffer with the next block. False at the end of the file.
  bool fill();

  InputStream stream_;
  std::string buffer_;
  size_t used_ = 0;
  int64_t lines_ = 0;
  bool after_carriage_return_ = false;
  std::optional<std::string> utf16_mark_;  // empty for other encodings; unset before the first block
  std::string held_back_;                  // the first half of a UTF-16 pair that a block's end split
};

}  // namespace cognate::data
