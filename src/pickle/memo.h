#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/files.h"
#include "pickle/heap.h"

namespace cognate::pickle {

/// The numbered values that later parts of a pickle may refer to. They can move to disk, and come back when asked for.
class Memo {
 public:
  explicit Memo(Heap& heap) : heap_(heap) {}

  /// One more than the highest number so far.
  uint64_t size() const { return size_; }
  void put(uint64_t number, Node* value);
  Node* get(uint64_t number);

  /// Writes what it holds to files in `folder`, after which the heap may be cleared. Later references to `outer`,
  /// the list being read, are refused.
  void spill(const fs::path& folder, const Value* outer);

 private:
  struct Files {
    File values;
    File index;  // for each number, a place in `values`; or 0
  };

  uint64_t write(Node& node);
  void flush();
  Node* read(uint64_t place);

  Heap& heap_;
  std::map<uint64_t, Node*> held_;
  uint64_t size_ = 0;
  std::optional<Files> files_;
  uint64_t indexed_ = 0;  // numbers that the index file covers
  uint64_t written_ = 1;  // so that no place is 0
  std::string pending_;
  std::unordered_map<uint64_t, Node*> read_back_;  // by place
};

}  // namespace cognate::pickle
