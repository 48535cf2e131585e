#pragma once

// The scoping rules that JavaScript and TypeScript share.

#include "syntax/tree.h"

namespace cognate::syntax::javascript {

bool is_function_declaration(std::string_view type);
std::optional<NameUse> name_use(const Tree& tree, NodeId name);
NodeId function_name(const Tree& tree, NodeId function);
NodeId owner_name(const Tree& tree, NodeId owner);

}  // namespace cognate::syntax::javascript
