#pragma once

#include "syntax/tree.h"

namespace cognate::syntax::rust {

/// Marks what macros and attributes may read: names, doc comments and line numbers. A token tree that is not kOpaque,
/// nor inside one that is, holds only expressions.
void annotate_macros(Tree& tree);

}  // namespace cognate::syntax::rust
