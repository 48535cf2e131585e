#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

#include "augment/listing.h"
#include "syntax/values.h"

namespace cognate::augment {

using syntax::kNoNode;
using syntax::NodeId;

/// What transforms know about one piece of code. It is worked out once and serves every variant.
struct Program {
  explicit Program(syntax::Tree parsed);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  /// Whether a transform may change more of the node than names: nothing depends on its text, or watches its variables.
  bool is_free(NodeId node) const;
  /// Whether a variable declared here would be local to a function.
  bool is_in_function(NodeId node) const;
  const Gap& gap(NodeId node) const { return listing.tokens[first_token[node]].gap; }
  /// Whether statements can be put before the statement, or in its place, without a block around them.
  bool stands_in_list(NodeId statement) const;

  syntax::Tree tree;
  syntax::Scopes scopes;
  syntax::Values values;
  /// The source, without its wrapper.
  Listing listing;
  /// For each node, and for the end, the index of the first token that is not before it.
  std::vector<uint32_t> first_token;
  /// Every word of the source, even in strings and comments.
  std::unordered_set<std::string_view> words;
};

}  // namespace cognate::augment
