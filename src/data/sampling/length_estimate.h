#pragma once

#include <vector>

#include "data/sampling/batch.h"

namespace cognate::data {

/// Guesses how many tokens an example will have from the size of its stored record, so that batches and the ranks'
/// shares can be cut before anything is prepared. It is fitted to a fixed sample of the corpus's first records.
class LengthEstimate {
 public:
  /// Batches that are cut by tokens and the ranks' shares depend on the sample, so for them it must never change.
  static constexpr uint64_t kFullSample = 512;
  /// Enough to plan memory by.
  static constexpr uint64_t kQuickSample = 128;

  LengthEstimate(const RecordStore& store, const Prepare& prepare, int64_t max_length, uint64_t sample = kFullSample);

  int64_t views() const { return views_; }
  /// Of all the record's views.
  int64_t tokens(uint64_t id) const { return tokens_for(store_.program_bytes(id), tokens_per_byte_); }
  /// The mean and the standard deviation of an example's tokens in the sample.
  double mean() const { return mean_; }
  double deviation() const { return deviation_; }

 private:
  int64_t tokens_for(uint64_t bytes, double tokens_per_byte) const;

  const RecordStore& store_;
  int64_t max_length_;
  int64_t views_ = 1;
  double tokens_per_byte_ = 0;
  double mean_ = 0;
  double deviation_ = 0;
};

}  // namespace cognate::data
