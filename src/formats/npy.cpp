#include "formats/npy.h"

#include <fcntl.h>
#include <spdlog/fmt/fmt.h>

namespace cognate::formats {

NpyWriter::NpyWriter(const fs::path& path, int64_t columns)
    : staged_(path), file_(staged_.path(), O_WRONLY | O_CREAT | O_EXCL), columns_(columns) {
  file_.write(header());
}

/// Always 128 bytes, so that it can be rewritten once the number of rows is known.
std::string NpyWriter::header() const {
  using std::string_literals::operator""s;
  const std::string fields =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows_, columns_);
  return "\x93NUMPY\x01\x00\x76\x00"s + fmt::format("{:117}\n", fields);
}

void NpyWriter::append(const at::Tensor& rows) {
  TORCH_CHECK(rows.dim() == 2 && rows.size(1) == columns_, "expected ", columns_, " columns, got ", rows.sizes());
  const at::Tensor dense = rows.to(at::kCPU, at::kFloat).contiguous();
  file_.write({static_cast<const char*>(dense.const_data_ptr()), dense.nbytes()});
  rows_ += rows.size(0);
}

void NpyWriter::finish() {
  file_.write_at(0, header());
  staged_.commit();
}

}  // namespace cognate::formats
