#pragma once

// Where things end in JavaScript, TypeScript and Flow. Each takes the index at which one starts.

#include "syntax/scans/brackets.h"

namespace cognate::syntax::scans {

int after_type(const Tokens& tokens, int index);
/// The index after `<T>(a, b): Result`, of which only the parentheses are needed; or kNoToken.
int after_signature(const Tokens& tokens, int index);
/// Of an expression without a comma. Each token costs one of `steps`; kNoToken if they run out.
int after_expression(const Tokens& tokens, int index, int64_t& steps);

/// Whether the token can be the last of an operand.
bool ends_operand(const Tokens& tokens, int index);
/// Whether it is the `?` of a conditional expression.
bool asks(const Tokens& tokens, int index);

}  // namespace cognate::syntax::scans
