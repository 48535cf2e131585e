#pragma once

// NVRTC compiles this file too, so it may include nothing more.

#include <cstdint>

namespace cognate::kernels {

/// A dropout mask. Element (row, column) is kept if hash(hash(row_keys[row] + site * kStride) + column * kStride) is at
/// least the threshold.
struct Mask {
  static constexpr uint32_t kStride = 0x3779b97f;
  static constexpr uint32_t kFirstFactor = 0x21f0aaad;
  static constexpr uint32_t kSecondFactor = 0x735a2d97;

  static constexpr uint32_t hash(uint32_t x) {
    x = (x ^ (x >> 16)) * kFirstFactor;
    x = (x ^ (x >> 15)) * kSecondFactor;
    return x ^ (x >> 15);
  }
  uint32_t seed_of(uint32_t row_key) const { return hash(row_key + site * kStride); }
  uint32_t row_seed(int64_t row) const { return threshold == 0 ? 0 : seed_of(row_keys[row]); }
  /// The scale if the element is kept, else 0.
  float factor(uint32_t seed, uint32_t column) const { return hash(seed + column * kStride) >= threshold ? scale : 0; }

  const uint32_t* row_keys = nullptr;
  uint32_t site = 0;
  uint32_t threshold = 0;  // 0 keeps everything
  float scale = 1;
};

}  // namespace cognate::kernels
