#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace cognate::infer {

/// How an index holds a vector of length 1: as float32, or as int8 followed by the float32 that gives it that length.
struct RowFormat {
  size_t bytes() const { return int8 ? width + sizeof(float) : width * sizeof(float); }
  int64_t count(std::string_view rows) const { return static_cast<int64_t>(rows.size() / bytes()); }

  /// Whole vectors, end to end.
  std::string encode(std::span<const float> vectors) const;
  // These take the row that starts at `row`, and `width` floats.
  float dot(const char* row, const float* other) const;
  void add(const char* row, float* to) const;

  bool operator==(const RowFormat&) const = default;

  int64_t width = 0;
  bool int8 = false;
};

}  // namespace cognate::infer
