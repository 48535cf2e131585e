#include "infer/row_format.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace cognate::infer {
namespace {

template <typename Number>
float dot_of(const char* row, const float* other, int64_t width) {
  const auto* const numbers = reinterpret_cast<const Number*>(row);
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < width; ++i) sum += static_cast<float>(numbers[i]) * other[i];
  return sum;
}

template <typename Number>
void add_multiple(const char* row, float factor, float* to, int64_t width) {
  const auto* const numbers = reinterpret_cast<const Number*>(row);
  for (int64_t i = 0; i < width; ++i) to[i] += static_cast<float>(numbers[i]) * factor;
}

float step_at(const char* place) {
  float step = 0;
  std::memcpy(&step, place, sizeof step);
  return step;
}

void append_rounded(std::span<const float> vector, std::string& to) {
  const float largest = std::abs(std::ranges::max(vector, {}, [](float x) { return std::abs(x); }));
  float squares = 0;
  for (const float x : vector) {
    const float number = largest > 0 ? std::round(x / largest * INT8_MAX) : 0;
    to += static_cast<char>(static_cast<int8_t>(number));
    squares += number * number;
  }
  const float step = 1 / std::sqrt(std::max(squares, 1.0F));
  to.append(reinterpret_cast<const char*>(&step), sizeof step);
}

}  // namespace

std::string RowFormat::encode(std::span<const float> vectors) const {
  if (!int8) return {reinterpret_cast<const char*>(vectors.data()), vectors.size_bytes()};
  std::string rows;
  for (size_t first = 0; first < vectors.size(); first += width) append_rounded(vectors.subspan(first, width), rows);
  return rows;
}

float RowFormat::dot(const char* row, const float* other) const {
  return int8 ? dot_of<int8_t>(row, other, width) * step_at(row + width) : dot_of<float>(row, other, width);
}

void RowFormat::add(const char* row, float* to) const {
  int8 ? add_multiple<int8_t>(row, step_at(row + width), to, width) : add_multiple<float>(row, 1, to, width);
}

}  // namespace cognate::infer
