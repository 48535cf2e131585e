#pragma once

// Zip archives of uncompressed entries, as PyTorch writes them.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/files.h"

namespace cognate::archives {

struct ZipEntry {
  uint64_t offset;  // of the data
  uint64_t size;
  uint32_t checksum;
};

/// Every entry lies within the file.
std::map<std::string, ZipEntry> list_zip(const File& file);
/// The whole of a small entry, checked against its checksum.
std::string read_zip_entry(const File& file, const ZipEntry& entry);

class ZipWriter {
 public:
  explicit ZipWriter(const fs::path& path);

  /// The data starts at a multiple of 64 bytes, so that it can be mapped.
  void add(const std::string& name, std::string_view data);
  void finish();

 private:
  File file_;
  std::string directory_;
  uint64_t written_ = 0;
  uint64_t count_ = 0;
};

}  // namespace cognate::archives
