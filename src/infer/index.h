#pragma once

// The functions of a source folder with their vectors, and the file that keeps them.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/tally.h"
#include "infer/row_format.h"

namespace cognate::infer {

struct IndexedFunction {
  std::string name;
  int64_t line = 0;
  int64_t last_line = 0;
  int64_t inner = 0;  // how many of the functions that follow it lie inside it
  uint64_t hash = 0;  // of its text
  /// A row for each chunk, in the index's format and storage.
  std::string_view vectors;
  std::string qualified_name{};  // empty if it is just `name`
};

struct IndexedFile {
  std::string path;      // within the folder
  uint64_t stamp = 0;    // from before it was read
  uint64_t content = 0;  // a hash of its bytes and of how they were read; 0 if it is unknown
  std::string fault;     // "LINE: reason" if it could not be read or parsed
  Tally skipped;         // itself, as a "minified file", or some of its functions
  std::vector<IndexedFunction> functions;
};

struct Index {
  RowFormat format;
  std::vector<IndexedFile> files;
  std::vector<std::shared_ptr<const void>> storage;
};

/// What an index was made from.
struct IndexOrigin {
  std::string folder;
  std::string model;     // where it was
  uint64_t fingerprint;  // of all in it that decides a vector
};

/// Functions of the same text share their vectors.
void write_index(const Index& index, const IndexOrigin& origin, const fs::path& path);
/// The vectors are mapped and not read. None if there is no such file; and with a warning, if it is damaged or of
/// another model. A newer format is an InputError.
std::optional<Index> read_index(const fs::path& path, uint64_t fingerprint);
/// `IndexOrigin::model`; empty unless this program can read the file.
std::string model_of_index(const fs::path& path);

}  // namespace cognate::infer
