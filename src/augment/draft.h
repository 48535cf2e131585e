#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "augment/program.h"
#include "base/random.h"

namespace cognate::augment {

/// A variant in the making: edits laid over the program's tree, which stays as it is and is not parsed again.
///
/// Each edit of a node must be right whatever equivalent its descendants are given. So an expression keeps its
/// precedence, and a statement outside a list stays one statement, to which no `else` can newly attach.
class Draft {
 public:
  /// Takes how many of its names were refused so far.
  using Suggest = std::function<std::string(int refused)>;

  Draft(const Program& source, std::span<const std::string> borrowable);

  /// Writes the node as `pattern`, in which:
  ///   `$0` to `$9` are `parts`, with their own edits, and `$.` is the node as it was before this call;
  ///   a newline starts a statement, one level deeper for each tab after it;
  ///   a leading `<` drops the space before the node, a leading tab indents it, and `\b` takes a block one level up.
  void rewrite(NodeId node, std::string pattern, std::vector<NodeId> parts = {});
  /// Makes the node one token.
  void replace(NodeId node, std::string text);
  void remove(NodeId node);
  /// The nodes change places, with their edits. The white space before them does not.
  void exchange(NodeId one, NodeId other);
  /// Keeps other transforms off a node whose parts were edited together.
  void claim(NodeId node) { edits_[node].touched = true; }
  /// Keeps them off the node's descendants too, which are no longer written.
  void discard(NodeId node);
  bool is_touched(NodeId node) const { return edits_[node].touched; }
  bool is_removed(NodeId node) const { return edits_[node].removed; }
  /// As `replace` left it, or else the node's type, which for an operator is its text.
  std::string_view operation(NodeId node) const;

  /// The nodes with one of the traits that are free to be changed and have not been.
  std::vector<NodeId> sites(syntax::Traits traits) const;
  /// Tries `change` on such nodes in random order until it returns true, and then on about two thirds of the rest.
  bool change_most(syntax::Traits traits, Random& random, const std::function<bool(NodeId)>& change);

  /// Calls `suggest` until it gives a name that is legal and that neither the program nor this draft has used.
  std::string fresh_name(const Suggest& suggest);
  std::string made_up_name(Random& random);
  /// One from another program, if any is left.
  std::string borrowed_name(Random& random);
  /// `pattern` with a new name for each of `@1` and `@2`, and a number for each `#`.
  std::string fill(std::string_view pattern, Random& random);
  /// The variables that only this much exposes and that have not been renamed.
  std::vector<size_t> variables(syntax::Exposure exposure) const;
  void rename(size_t binding, const std::string& name);
  /// Renames about four in five of the private variables, and at least one. False if there is none.
  bool rename_most(Random& random, const std::function<std::string()>& next_name);

  /// It refers to this draft.
  Listing listing() const;

  const Program& program;
  const syntax::Tree& tree;
  const syntax::Forms& forms;
  /// Names of variables in other programs.
  std::span<const std::string> other_names;

 private:
  class Writer;
  struct Rewrite {
    std::string pattern;
    std::vector<NodeId> parts;
    int earlier;  // the rewrite that `$.` means, or -1
  };
  struct Edit {
    std::string_view text;
    NodeId stand_in = kNoNode;
    int rewrite = -1;
    bool removed = false;
    bool touched = false;
  };

  std::vector<Edit> edits_;
  std::deque<Rewrite> rewrites_;
  std::deque<std::string> texts_;
  std::vector<bool> renamed_;
  std::unordered_set<std::string> new_names_;
};

}  // namespace cognate::augment
