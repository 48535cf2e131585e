#pragma once

#include <optional>

#include "syntax/tree.h"

namespace cognate::syntax::ruby {

/// Tells variables from methods as Ruby's parser does: a name is a variable from its first assignment on. That one
/// becomes a kDeclaration, and the name of a method is no longer a kName.
void find_variables(Tree& tree);
std::optional<NameUse> name_use(const Tree& tree, NodeId name);

}  // namespace cognate::syntax::ruby
