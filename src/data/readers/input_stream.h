#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "pickle/source.h"
#include "tables/plugin.h"

struct gzFile_s;  // NOLINT(readability-identifier-naming)

namespace cognate::data {

/// The bytes of a file or pipe, gzip or not. Damaged or truncated gzip data is an InputError.
class InputStream final : public pickle::Source {
 public:
  explicit InputStream(const std::string& path);

  /// The same, but zstd is unpacked too, and a Parquet or Arrow table comes as JSON Lines.
  static InputStream of_rows(const std::string& path);

  const std::string& path() const { return path_; }
  /// The next bytes, which stay unread; empty only at the end. A message would name `line`, unless that is 0.
  std::string_view peek(int64_t line = 0);
  /// Passes over bytes that `peek` gave.
  void skip(size_t count) { used_ += count; }
  size_t read(char* buffer, size_t size) override;

 private:
  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<tables::Decoder> decoder_;  // instead of the file
  std::string block_;
  size_t used_ = 0;
};

}  // namespace cognate::data
