#include "train/memory/reading_limit.h"

#include <algorithm>

#include "base/error.h"
#include "base/memory.h"
#include "data/sampling/order.h"
#include "train/memory/estimate.h"

namespace cognate::train {

int64_t program_bytes(const Hardware& hardware) {
  constexpr int64_t kUnit = 32'000'000;
  constexpr int64_t kFloor = 128'000'000;
  constexpr int64_t kCodeTouchedLater = 30'000'000;
  // With a warm page cache the kernel maps some of that code early, which must not change the plan.
  if (hardware.idle_bytes <= kFloor + kCodeTouchedLater / 2) return kFloor + kCodeTouchedLater;
  return (hardware.idle_bytes + kUnit - 1) / kUnit * kUnit + kCodeTouchedLater;
}

int64_t reading_memory_limit(const Config& config, const Hardware& hardware, int local_ranks) {
  // Slight work always goes ahead, so that the planner can name the smallest budget for the whole run.
  constexpr int64_t kAlwaysAllowed = 20'000'000;
  if (hardware.device.is_cuda()) return INT64_MAX;
  return std::max(kAlwaysAllowed, find_budget(config, hardware, local_ranks) - program_bytes(hardware));
}

bool is_read_alongside(const data::RecordStore& store) {
  return store.wait_for(data::ExampleOrder::kFirstWindow) == data::ExampleOrder::kFirstWindow;
}

void check_room_for_tokenizer(int64_t needed, const Config& config, const data::RecordStore& store) {
  const int64_t room = config.data.memory_room - (is_read_alongside(store) ? store.reading_bytes() : 0);
  if (needed <= room) return;
  throw InputError(
      "this job does not fit in its memory budget: training the tokenizer takes about {}, and the budget leaves {} for "
      "that; raise train.memory_budget, lower data.vocab_size, or give data.tokenizer",
      describe_bytes(needed), describe_bytes(room));
}

}  // namespace cognate::train
