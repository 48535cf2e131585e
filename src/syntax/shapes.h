#pragma once

// The parts of constructs that the grammars spell alike.

#include <optional>
#include <string_view>

#include "syntax/tree.h"

namespace cognate::syntax {

struct Binary {
  NodeId left;
  NodeId operation;
  NodeId right;
};

/// The parts of a kBinary with two operands. Nothing unless the language's precedence confirms how it is grouped,
/// which grammars sometimes get wrong.
std::optional<Binary> binary_parts(const Tree& tree, NodeId node);
/// From 0 for the loosest operator; -1 for what is no kBinary.
int precedence_of(const Tree& tree, NodeId node);
bool is_comparison(std::string_view operation);

struct Branches {
  NodeId condition;
  NodeId consequence;
  NodeId alternative;  // may be kNoNode
};

/// Of a kIf or a kConditional. Nothing if it has more parts, such as an `elif`.
std::optional<Branches> branch_parts(const Tree& tree, NodeId node);

/// The expression inside one pair of parentheses, or the node itself.
NodeId unwrap(const Tree& tree, NodeId node);
/// The first token after the node that is no comment, or kNoNode.
NodeId next_token(const Tree& tree, NodeId node);
/// Whether the expression means the same at the start of a statement or after an operator.
bool starts_plainly(const Tree& tree, NodeId node);
/// Whether it can be an operand of any binary operator without parentheses.
bool is_operand(const Tree& tree, NodeId node);
/// Whether it is a string in one pair of quotes, with no prefix, escape or other quote.
bool is_plain_string(std::string_view literal);
/// What a kString holds, if that is only ASCII letters and underscores; else nothing.
std::string_view quoted_word(const Tree& tree, NodeId string);

}  // namespace cognate::syntax
