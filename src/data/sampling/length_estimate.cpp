#include "data/sampling/length_estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/sampling/for_records.h"

namespace cognate::data {

LengthEstimate::LengthEstimate(const RecordStore& store, const Prepare& prepare, int64_t max_length, uint64_t sample)
    : store_(store), max_length_(max_length) {
  const uint64_t available = store.wait_for(ExampleOrder::kFirstWindow);
  std::vector<uint64_t> ids(std::min(sample, available));
  for (uint64_t i = 0; i < ids.size(); ++i) ids[i] = permute(i, available, Random(0));
  std::vector<std::vector<int64_t>> view_lengths(ids.size());
  for_records(store, ids, [&](size_t i, const Record& record) {
    for (const Tokens& view : prepare(record, Random(ids[i])).views) view_lengths[i].push_back(std::ssize(view));
  });

  std::vector<uint64_t> sizes;
  int64_t total = 0;
  int64_t squares = 0;
  for (size_t i = 0; i < ids.size(); ++i) {
    const int64_t length = std::reduce(view_lengths[i].begin(), view_lengths[i].end());
    views_ = std::max<int64_t>(views_, std::ssize(view_lengths[i]));
    sizes.push_back(store.program_bytes(ids[i]));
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
