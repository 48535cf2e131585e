#pragma once

#include <functional>

#include "data/store/record_store.h"

namespace cognate::data {

/// Parsing takes many times the size of the text, so programs larger than this are parsed one at a time.
constexpr uint64_t kLargeProgramBytes = 16 << 10;

/// Calls `work(i, record)` for each of `ids`, in no order, on this thread and one more. It is for the samples that are
/// parsed before a run's first step. Of several errors, it throws the first in the order of `ids`.
void for_records(const RecordStore& store, std::span<const uint64_t> ids,
                 const std::function<void(size_t, const Record&)>& work);

}  // namespace cognate::data
