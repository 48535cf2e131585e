#pragma once

#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>

#include "base/hash.h"

namespace cognate {

/// A counter-based random stream: its n-th number is a function of its key and n alone. Derive a stream for each use,
/// as in `Random(seed).with(epoch).with(example).with("rename")`, so that no draw depends on another's having happened.
/// The standard library's distributions differ between implementations; use the methods here.
class Random {
 public:
  explicit Random(uint64_t seed) : key_(mix(seed + kStride)) {}

  /// An independent stream, the same however many numbers this one has given.
  Random with(uint64_t part) const { return Random(key_ ^ mix(part * kStride + 1)); }
  Random with(std::string_view purpose) const { return with(hash_bytes(purpose)); }

  uint64_t next() { return mix(key_ + ++counter_ * kStride); }
  /// In [0, bound); the bias is under bound / 2^64.
  uint64_t below(uint64_t bound) { return next() % bound; }
  /// In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  bool chance(double probability) { return uniform() < probability; }

  template <typename Items>
  const auto& pick(const Items& items) {
    return items[below(std::size(items))];
  }

  template <typename Items>
  void shuffle(Items& items) {
    for (size_t left = std::size(items); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

  /// SplitMix64's finaliser: a bijection in which every input bit affects every output bit.
  static constexpr uint64_t mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

 private:
  static constexpr uint64_t kStride = 0x9e3779b97f4a7c15;
  uint64_t key_;
  uint64_t counter_ = 0;
};

}  // namespace cognate
