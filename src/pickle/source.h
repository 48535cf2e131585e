#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/files.h"

namespace cognate::pickle {

/// The bytes of a pickle. A reader asks for few at a time, and never for one beyond the pickle's end.
class Source {
 public:
  virtual ~Source() = default;
  /// Fewer than `size` bytes only at the end.
  virtual size_t read(char* buffer, size_t size) = 0;
};

class MemorySource final : public Source {
 public:
  /// The bytes must outlive it.
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}

  size_t read(char* buffer, size_t size) override;
  /// Of the next byte.
  uint64_t position() const { return position_; }

 private:
  std::string_view bytes_;
  size_t position_ = 0;
};

/// Reads through a buffer, from `start` to the end of the file, which must outlive it.
class FileSource final : public Source {
 public:
  explicit FileSource(const File& file, uint64_t start = 0) : file_(file), size_(file.size()), position_(start) {}

  size_t read(char* buffer, size_t size) override;
  /// Of the next byte, in the file.
  uint64_t position() const { return position_; }

 private:
  const File& file_;
  uint64_t size_;
  uint64_t position_;
  std::string block_;
  size_t used_ = 0;
};

}  // namespace cognate::pickle
