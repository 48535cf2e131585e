#include "data/sampling/for_records.h"

#include <atomic>
#include <future>

namespace cognate::data {

void for_records(const RecordStore& store, std::span<const uint64_t> ids,
                 const std::function<void(size_t, const Record&)>& work) {
  const auto is_large = [&](size_t i) { return store.program_bytes(ids[i]) > kLargeProgramBytes; };
  std::vector<std::exception_ptr> failures(ids.size());
  std::atomic<size_t> next = 0;
  const auto take_small_ones = [&] {
    for (size_t i = next++; i < ids.size(); i = next++) {
      try {
        if (!is_large(i)) work(i, store.at(ids[i]));
      } catch (...) {
        failures[i] = std::current_exception();
        next = ids.size();
      }
    }
  };
  std::future<void> helper = std::async(std::launch::async, take_small_ones);
  take_small_ones();
  helper.get();
  for (size_t i = 0; i < ids.size(); ++i) {
    if (failures[i]) std::rethrow_exception(failures[i]);
    if (is_large(i)) work(i, store.at(ids[i]));
  }
}

}  // namespace cognate::data
