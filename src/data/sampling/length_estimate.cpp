#include "data/sampling/length_estimate.h"

#include <algorithm>
#include <cmath>

namespace cognate::data {

LengthEstimate::LengthEstimate(const RecordStore& store, const Prepare& prepare, int64_t max_length)
    : store_(store), max_length_(max_length) {
  constexpr uint64_t kSample = 512;
  const uint64_t available = store.wait_for(ExampleOrder::kFirstWindow);
  std::vector<uint64_t> sizes;
  int64_t total = 0;
  int64_t squares = 0;
  for (uint64_t i = 0; i < std::min(kSample, available); ++i) {
    const uint64_t id = permute(i, available, Random(0));
    const Example example = prepare(store.at(id), Random(id));
    int64_t length = 0;
    for (const Tokens& view : example.views) length += std::ssize(view);
    views_ = std::max<int64_t>(views_, std::ssize(example.views));
    sizes.push_back(store.program_bytes(id));
    total += length;
    squares += length * length;
  }
  const auto count = static_cast<double>(sizes.size());
  mean_ = static_cast<double>(total) / count;
  deviation_ = std::sqrt(std::max(0.0, static_cast<double>(squares) / count - mean_ * mean_));

  // Truncation bends the relation, so the rate that gives the sample's total is found by bisection.
  for (int bit = 2; bit > -16; --bit) {
    const double rate = tokens_per_byte_ + std::ldexp(1, bit);
    int64_t guessed = 0;
    for (const uint64_t bytes : sizes) guessed += tokens_for(bytes, rate);
    if (guessed <= total) tokens_per_byte_ = rate;
  }
}

int64_t LengthEstimate::tokens_for(uint64_t bytes, double tokens_per_byte) const {
  return views_ * std::min<int64_t>(max_length_, 2 + std::llround(static_cast<double>(bytes) * tokens_per_byte));
}

}  // namespace cognate::data
