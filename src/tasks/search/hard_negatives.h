#pragma once

#include "data/sampling/batch.h"
#include "metrics/tfidf.h"

namespace cognate::tasks {

/// A pair's text is its group, and its code its content.
inline data::Tags tags_of_pair(const data::Record& record) {
  return {hash_bytes(record.text("docstring")), record.programs_hash()};
}

/// Finds functions that share words with a text and are not its answer, among the first of a corpus. Thread-safe.
class HardNegatives {
 public:
  explicit HardNegatives(const data::RecordStore& corpus);

  int64_t bytes() const { return bytes_; }
  /// Drawn from the best few, since the very best is often a right answer too. A tiny corpus may give fewer.
  std::vector<size_t> draw(const data::Record& record, size_t count, Random random) const;

 private:
  std::vector<data::Tags> tags_;
  std::optional<metrics::TfIdf> index_;
  int64_t bytes_ = 0;
};

}  // namespace cognate::tasks
