#pragma once

// Reads Python's pickle format, protocols 0 to 5, and executes nothing: see Value. A pickle that is damaged, holds a
// cycle or is beyond the limits is an InputError, whose message starts with the `name` given.

#include <cstdint>
#include <memory>
#include <string>

#include "base/files.h"
#include "pickle/source.h"
#include "pickle/value.h"

namespace cognate::pickle {

struct Limits {
  int depth = 1000;
  /// Bounds the memory held at once, and also the size of a value if all that it shares were copied.
  uint64_t bytes = 1 << 30;
};

class Machine;

/// One whole pickle. It owns its values.
class Document {
 public:
  /// Leaves `source` just after the pickle's last byte.
  Document(Source& source, const std::string& name, Limits limits = {});
  Document(Document&& other) noexcept;
  Document& operator=(Document&& other) noexcept;
  ~Document();

  const Value& root() const { return *root_; }

 private:
  std::unique_ptr<Machine> machine_;
  const Value* root_ = nullptr;
};

/// The elements of a pickled list, one at a time. Memory holds one of the batches in which they were written, which
/// Python keeps to 1,000. What later ones may refer to waits in nameless files in `scratch`, about the pickle's size.
class ListReader {
 public:
  /// `source` must outlive it.
  ListReader(Source& source, const std::string& name, fs::path scratch, Limits limits = {});
  ~ListReader();

  /// Valid until the next call. Null at the end, with `source` just after the pickle's last byte.
  const Value* next();

 private:
  void read_batch();

  std::unique_ptr<Machine> machine_;
  fs::path scratch_;
  const Value* list_ = nullptr;  // holds the current batch
  size_t given_ = 0;
  bool stopped_ = false;
};

}  // namespace cognate::pickle
