#pragma once

#include <zlib.h>

#include <memory>
#include <optional>

#include "base/files.h"

namespace cognate::api {

/// Standard output, a device, or a file that appears when it is whole. A name that ends in .gz asks for gzip.
class LineOutput {
 public:
  explicit LineOutput(const std::string& path);

  void write(std::string_view line) { check(gzfwrite(line.data(), 1, line.size(), file_.get()) == line.size()); }
  void finish();

 private:
  void check(bool written) const;

  std::string name_;
  std::optional<Staged> staged_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_{nullptr, gzclose};
};

/// All at once.
void write_whole(const std::string& path, std::string_view text);

}  // namespace cognate::api
