#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

#include "syntax/scopes.h"
#include "syntax/tree.h"

namespace cognate::augment {

/// What transforms know about one piece of code. It is worked out once and serves every variant.
struct Program {
  struct Token {
    syntax::NodeId node;
    bool verbatim;  // the white space before it has meaning
  };

  explicit Program(syntax::Tree parsed);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  syntax::Tree tree;
  std::vector<syntax::Binding> bindings;
  /// The leaves of the source, without those of its wrapper.
  std::vector<Token> tokens;
  /// For each node, the index of its first token.
  std::vector<size_t> first_token;
  /// Every name of a variable, declared or not.
  std::unordered_set<std::string_view> names;
};

}  // namespace cognate::augment
