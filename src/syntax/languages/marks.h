#pragma once

// Steps that the `annotate` of several languages share.

#include <set>
#include <string_view>

#include "syntax/tree.h"

namespace cognate::syntax {

using NameSet = std::set<std::string_view>;

inline bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
/// Whether it is ASCII and starts with a small letter, as the names of local variables do by convention.
bool is_plain_name(std::string_view name);
/// What lies between the node and the token before it.
std::string_view gap_before(const Tree& tree, NodeId node);
/// Makes sure that no variable with one of these names is renamed.
void doubt_names(Tree& tree, const NameSet& names);
/// Keeps the white space before the first token after the node that is no comment.
void keep_gap_after(Tree& tree, NodeId node);
/// Makes kDescribes of the comments that start with one of `marks`, or that only attributes part from a function.
void mark_descriptions(Tree& tree, std::initializer_list<std::string_view> marks);

}  // namespace cognate::syntax
