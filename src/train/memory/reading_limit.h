#pragma once

// Reading the corpus and training a tokenizer come before the memory plan, and must keep the budget too.

#include "data/store/record_store.h"
#include "train/config/config.h"
#include "train/hardware.h"

namespace cognate::train {

/// The program as it works. It is rounded, and has a floor, so that one machine always makes the same plan.
int64_t program_bytes(const Hardware& hardware);

/// What the budget leaves for that work. A GPU's host has no limit.
int64_t reading_memory_limit(const Config& config, const Hardware& hardware, int local_ranks);

/// Whether the corpus may still be read while the run goes on. It does not depend on timing.
bool is_read_alongside(const data::RecordStore& store);

void check_room_for_tokenizer(int64_t needed, const Config& config, const data::RecordStore& store);

}  // namespace cognate::train
