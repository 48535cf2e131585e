#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "syntax/language.h"

namespace cognate::syntax {

constexpr size_t kMaxSourceBytes = 8 << 20;
constexpr int kMaxNesting = 2000;

struct ParseFailure {
  int line;
  std::string reason;
};

/// A syntax tree without errors, as an array of nodes in source order: a node's descendants directly follow it, and
/// the root is node 0. Walking it needs no recursion, and it may be read from several threads.
class Tree {
 public:
  struct Node {
    std::string_view type;
    std::string_view field;  // its role in its parent, or empty
    uint32_t start;          // bytes of `text()`
    uint32_t end;
    NodeId parent;
    NodeId after;  // the first node that is not a descendant
    uint32_t traits;
    bool named;  // not punctuation or a keyword
  };

  static std::variant<Tree, ParseFailure> parse_file(std::string_view source, const Language& language);
  /// Also takes what is no program by itself, such as a method, by trying the language's wrappers.
  static std::variant<Tree, ParseFailure> parse_fragment(std::string_view source, const Language& language);

  const Language& language() const { return *language_; }
  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  const Node& operator[](NodeId node) const { return nodes_[node]; }

  /// The source inside its wrapper, and where the source itself lies in that.
  std::string_view text() const { return text_; }
  uint32_t source_start() const { return source_start_; }
  uint32_t source_end() const { return source_end_; }
  std::string_view text(NodeId node) const;

  /// These take kNoNode too, which has no type and no traits.
  std::string_view type(NodeId node) const { return node == kNoNode ? "" : nodes_[node].type; }
  NodeId parent(NodeId node) const { return node == kNoNode ? kNoNode : nodes_[node].parent; }
  bool has(NodeId node, uint32_t traits) const { return node != kNoNode && (nodes_[node].traits & traits) != 0; }

  NodeId first_child(NodeId node) const { return nodes_[node].after > node + 1 ? node + 1 : kNoNode; }
  NodeId next_sibling(NodeId node) const;
  NodeId child(NodeId node, std::string_view field) const;
  /// The nearest proper ancestor with one of the traits.
  NodeId enclosing(NodeId node, uint32_t traits) const;

 private:
  Tree() = default;
  static std::variant<Tree, ParseFailure> parse(std::string_view source, const Language& language, Wrapper wrapper);

  const Language* language_ = nullptr;
  std::string text_;
  uint32_t source_start_ = 0;
  uint32_t source_end_ = 0;
  std::vector<Node> nodes_;
};

}  // namespace cognate::syntax
