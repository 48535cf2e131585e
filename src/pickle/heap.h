#pragma once

#include <cstdint>
#include <deque>
#include <stdexcept>

#include "pickle/pickle.h"

namespace cognate::pickle {

/// What is wrong with a pickle. The readers add its name and the place.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A value, with what the reader notes about it.
struct Node : Value {
  static constexpr int kUnmeasured = 0;
  static constexpr int kBeingMeasured = -1;

  int height = kUnmeasured;
  uint64_t unshared_bytes = 0;
  /// Its place in the memo's file; 0 if it is not there.
  uint64_t spilled_at = 0;
};

/// Every value that a reader makes is a Node.
Node& node_of(const Value* value);

/// Calls `visit` with each pointer that the value holds, as a reference; some may be null.
template <typename Visit>
void visit_links(Value& value, const Visit& visit) {
  for (const Value** link : {&value.type, &value.arguments, &value.keywords, &value.state}) visit(*link);
  for (const Value*& item : value.items) visit(item);
  for (Value::Entry& entry : value.entries) {
    visit(entry.key);
    visit(entry.value);
  }
}

/// Owns values side by side, so that destroying them never recurses, and keeps them within the limits.
class Heap {
 public:
  explicit Heap(Limits limits) : limits_(limits) {}

  Node* make(Kind kind);
  /// Accounts for memory before it is taken.
  void charge(uint64_t bytes);
  /// Refuses a value that holds a cycle or is beyond the limits. It must not change afterwards.
  void check(const Value* value) { measure(node_of(value), 1); }
  void clear();

 private:
  void measure(Node& node, int depth);

  Limits limits_;
  std::deque<Node> nodes_;
  uint64_t charged_ = 0;
};

}  // namespace cognate::pickle
