#pragma once

#include <ATen/core/Tensor.h>

#include "base/files.h"

namespace cognate::formats {

/// Streams a float32 matrix into a NumPy file, which appears only when it is complete.
class NpyWriter {
 public:
  NpyWriter(const fs::path& path, int64_t columns);

  void append(const at::Tensor& rows);
  void finish();
  int64_t rows() const { return rows_; }

 private:
  std::string header() const;

  Staged staged_;
  File file_;
  int64_t columns_;
  int64_t rows_ = 0;
};

}  // namespace cognate::formats
