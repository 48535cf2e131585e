#pragma once

#include <cstdint>

#include "base/random.h"
#include "data/store/record_store.h"

namespace cognate::data {

/// The value at `index` of a random permutation of [0, size), in constant memory.
uint64_t permute(uint64_t index, uint64_t size, const Random& random);

/// The part of a corpus on which the examples so far have depended, for noticing that it has changed.
struct CorpusMark {
  uint64_t records = 0;
  uint64_t digest = 0;
  bool operator==(const CorpusMark&) const = default;
};

/// Which record stands at each position of the endless run of epochs. The first epoch shuffles within windows that
/// grow, so that it starts before the corpus has been read; later epochs shuffle all of it. Thread-safe.
class ExampleOrder {
 public:
  static constexpr uint64_t kFirstWindow = 1 << 14;
  static constexpr uint64_t kLargestWindow = 1 << 20;

  struct Place {
    uint64_t epoch;  // from 0
    uint64_t id;
  };

  /// With `read_through` the first epoch is one window, as it must be for a corpus that is sorted by label.
  ExampleOrder(const RecordStore& store, uint64_t seed, bool shuffle, bool read_through = false);

  const RecordStore& store() const { return store_; }
  /// These wait for the records that they need.
  Place at(uint64_t position) const;
  CorpusMark mark(uint64_t positions) const;

 private:
  struct Window {
    uint64_t start;
    uint64_t end;
  };
  /// The window of the first epoch around `position`. Its end is cut to the corpus, and so may be before `position`.
  Window window(uint64_t position) const;

  const RecordStore& store_;
  Random random_;
  bool shuffle_;
  bool read_through_;
};

}  // namespace cognate::data
