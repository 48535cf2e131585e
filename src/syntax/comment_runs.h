#pragma once

// At each comment, the scanners of some grammars read ahead to the next code. So that this stays linear, the parser is
// shown a long run of comments as one.

#include <string>
#include <string_view>
#include <vector>

#include "syntax/outline/sketch.h"

namespace cognate::syntax {

constexpr size_t kShortestJoinedRun = 256;

using CommentRun = std::vector<Span>;

/// Turns each long run into one line comment of the same length, and returns the comments that it had.
std::vector<CommentRun> join_comment_runs(std::string& text, const Language& language);

}  // namespace cognate::syntax
