#pragma once

// The one part that uses Arrow. It is a library of its own, which is loaded when a file needs it.

#include <cstddef>
#include <cstdint>

namespace cognate::tables {

enum class Format : uint8_t { kParquet, kArrowFile, kArrowStream, kZstd };

/// A table as JSON Lines, with one line for each row; or what a compressed file holds.
class Decoder {
 public:
  virtual ~Decoder() = default;
  /// Fewer than `size` bytes only at the end. A damaged file is a std::runtime_error.
  virtual size_t read(char* buffer, size_t size) = 0;
};

/// The caller owns the result.
extern "C" __attribute__((visibility("default"))) Decoder* cognate_open_decoder(const char* path, Format format);

}  // namespace cognate::tables
