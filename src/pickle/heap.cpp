#include "pickle/heap.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

namespace cognate::pickle {

Node& node_of(const Value* value) { return *static_cast<Node*>(const_cast<Value*>(value)); }

Node* Heap::make(Kind kind) {
  charge(sizeof(Node));
  Node& node = nodes_.emplace_back();
  node.kind = kind;
  return &node;
}

void Heap::charge(uint64_t bytes) {
  if (bytes > limits_.bytes - charged_) {
    throw Fault(fmt::format("it asks for over {} MiB of memory at once", limits_.bytes >> 20));
  }
  charged_ += bytes;
}

void Heap::clear() {
  nodes_.clear();
  charged_ = 0;
}

void Heap::measure(Node& node, int depth) {
  if (node.height == Node::kBeingMeasured) throw Fault("a value contains itself");
  if (depth + std::max(node.height - 1, 0) > limits_.depth) {
    throw Fault(fmt::format("values are nested over {} deep", limits_.depth));
  }
  if (node.height != Node::kUnmeasured) return;
  node.height = Node::kBeingMeasured;
  node.unshared_bytes = sizeof(Node) + node.text.size();
  int below = 0;
  visit_links(node, [&](const Value* link) {
    if (link == nullptr) return;
    Node& child = node_of(link);
    measure(child, depth + 1);
    below = std::max(below, child.height);
    node.unshared_bytes += child.unshared_bytes;
    if (node.unshared_bytes > limits_.bytes) {
      throw Fault(fmt::format("its shared values stand for over {} MiB", limits_.bytes >> 20));
    }
  });
  node.height = below + 1;
}

}  // namespace cognate::pickle
