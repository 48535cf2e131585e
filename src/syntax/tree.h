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
  bool past_limit = true;  // and not only a wrong syntax, so that no other reading is worth trying
};

/// A syntax tree, as an array of nodes in source order: a node's descendants directly follow it, and
/// the root is node 0. Walking it needs no recursion, and it may be read from several threads. No node
/// but the root starts or ends with a comment.
class Tree {
 public:
  struct Node {
    std::string_view type;
    std::string_view field;  // its role in its parent, or empty
    uint32_t start;          // bytes of `text()`
    uint32_t end;
    NodeId parent;
    NodeId after;    // the first node that is not a descendant
    NodeId closure;  // the nearest kClosure around it, or the root
    bool named;      // not punctuation or a keyword
    Traits traits;
    Traits below;  // its own and its descendants'
    Traits above;  // its ancestors'
  };

  /// The children of a node, without comments.
  struct Children {
    const Tree* tree;
    NodeId node;
    Children begin() const { return *this; }
    Children end() const { return {tree, kNoNode}; }
    NodeId operator*() const { return node; }
    void operator++() { node = tree->next_code(node); }
    bool operator==(const Children&) const = default;
  };

  static std::variant<Tree, ParseFailure> parse_file(std::string_view source, const Language& language);
  /// Also takes what is no program by itself, such as a method, by trying the language's wrappers.
  static std::variant<Tree, ParseFailure> parse_fragment(std::string_view source, const Language& language);
  /// A fragment in the first of `likely_languages` that takes it.
  static std::variant<Tree, ParseFailure> parse_any(std::string_view source);
  /// Passes over errors, for finding functions only: those that hold an error are not kFunction.
  static std::variant<Tree, ParseFailure> parse_damaged(std::string_view source, const Language& language);
  /// Passes over errors. A node that holds one is kDamaged, and keeps only the traits that say what it is a part of.
  static std::variant<Tree, ParseFailure> parse_with_errors(std::string_view source, const Language& language,
                                                            Wrapper wrapper = {});
  /// Shows the parser `|` at these offsets of the source. The tree has the source's own text.
  static std::variant<Tree, ParseFailure> parse_masked(std::string_view source, const Language& language,
                                                       Wrapper wrapper, std::span<const uint32_t> masked);

  const Language& language() const { return *language_; }
  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  const Node& operator[](NodeId node) const { return nodes_[node]; }

  /// The source inside its wrapper, and where the source itself lies in that.
  std::string_view text() const { return text_; }
  uint32_t source_start() const { return source_start_; }
  uint32_t source_end() const { return source_end_; }

  /// All that follow take kNoNode too, which has no text, type, traits or relatives.
  std::string_view text(NodeId node) const;
  std::string_view type(NodeId node) const { return node == kNoNode ? "" : nodes_[node].type; }
  std::string_view field(NodeId node) const { return node == kNoNode ? "" : nodes_[node].field; }
  bool has(NodeId node, Traits traits) const { return node != kNoNode && (nodes_[node].traits & traits) != 0; }
  /// Whether the node or a descendant has one of the traits. `annotate` sees only those that node types have.
  bool contains(NodeId node, Traits traits) const { return node != kNoNode && (nodes_[node].below & traits) != 0; }
  /// The same for its proper ancestors.
  bool is_inside(NodeId node, Traits traits) const { return node != kNoNode && (nodes_[node].above & traits) != 0; }

  NodeId parent(NodeId node) const { return node == kNoNode ? kNoNode : nodes_[node].parent; }
  NodeId first_child(NodeId node) const {
    return node != kNoNode && nodes_[node].after > node + 1 ? node + 1 : kNoNode;
  }
  NodeId next_sibling(NodeId node) const;
  NodeId previous_sibling(NodeId node) const;
  /// The next sibling that is no comment.
  NodeId next_code(NodeId node) const;
  Children children(NodeId node) const;
  NodeId child(NodeId node, std::string_view field) const;
  /// The child that is neither punctuation, a keyword nor a comment, if there is exactly one.
  NodeId only_child(NodeId node) const;
  NodeId first_leaf(NodeId node) const;
  NodeId last_leaf(NodeId node) const { return node == kNoNode ? kNoNode : nodes_[node].after - 1; }
  /// The nearest proper ancestor with one of the traits.
  NodeId enclosing(NodeId node, Traits traits) const;

  /// For `Language::annotate`.
  void mark(NodeId node, Traits traits);
  void unmark(NodeId node, Traits traits) { nodes_[node].traits &= ~traits; }
  /// Takes the line break off the end of a token.
  void trim(NodeId token);
  /// Brings `contains` and `is_inside` up to date with the marks.
  void spread_traits();

 private:
  enum class Errors : uint8_t { kRefuse, kPassOver, kMark };

  Tree() = default;
  static std::variant<Tree, ParseFailure> parse(std::string_view source, const Language& language, Wrapper wrapper,
                                                Errors errors = Errors::kRefuse, std::span<const uint32_t> masked = {});

  const Language* language_ = nullptr;
  std::string text_;
  uint32_t source_start_ = 0;
  uint32_t source_end_ = 0;
  std::vector<Node> nodes_;
};

}  // namespace cognate::syntax
