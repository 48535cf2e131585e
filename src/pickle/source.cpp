#include "pickle/source.h"

#include <algorithm>

namespace cognate::pickle {

size_t MemorySource::read(char* buffer, size_t size) {
  const size_t count = bytes_.copy(buffer, size, position_);
  position_ += count;
  return count;
}

size_t FileSource::read(char* buffer, size_t size) {
  constexpr uint64_t kBlockBytes = 1 << 16;
  size_t done = 0;
  while (done < size && position_ < size_) {
    if (used_ == block_.size()) {
      block_.resize(std::min(kBlockBytes, size_ - position_));
      file_.read_at(position_, block_.data(), block_.size());
      used_ = 0;
    }
    const size_t count = block_.copy(buffer + done, size - done, used_);
    used_ += count;
    position_ += count;
    done += count;
  }
  return done;
}

}  // namespace cognate::pickle
