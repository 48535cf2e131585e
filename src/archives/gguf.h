#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "archives/tensor_file.h"
#include "base/json.h"

namespace cognate::archives {

/// Writes version 3 of llama.cpp's format.
class GgufWriter {
 public:
  static constexpr int64_t kInt8Block = 32;

  /// Each value is a flag, text, a whole number (as uint32), another number (as float32), or a list of texts or of
  /// whole numbers (as int32).
  explicit GgufWriter(const Json& keys);

  /// In F32, in F16, or for I8 as Q8_0, where each block of a row is its step in fp16 and then its numbers. `data` must
  /// outlive the writer.
  void add_tensor(const std::string& name, const ElementType& type, std::span<const int64_t> shape,
                  std::string_view data);
  void write(const fs::path& path) const;

  /// False for any other file, and once another program has changed its size or its first key.
  static bool wrote(const File& file);

 private:
  uint64_t key_count_;
  std::string keys_;
  std::string tensor_list_;
  std::vector<std::string_view> data_;
  uint64_t data_bytes_ = 0;
};

}  // namespace cognate::archives
