#pragma once

#include "syntax/tree.h"

namespace cognate::syntax {

/// Grammars can let an operator bind too loosely, as in `(a || b)!.c` for `a || b!.c`. What comes of that is no single
/// operand, so this takes kTight and kUnary from each node that has a looser operator outside its brackets.
void doubt_wrong_grouping(Tree& tree);

}  // namespace cognate::syntax
