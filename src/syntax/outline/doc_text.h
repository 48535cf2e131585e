#pragma once

// The prose in comments and docstrings.

#include <span>
#include <string>
#include <string_view>

#include "syntax/outline/sketch.h"

namespace cognate::syntax {

/// Without markers, leading stars, rules and margin. `comments` stand one after another in `text`.
std::string comment_text(std::string_view text, std::span<const Span> comments);
/// The value of a Python docstring, without its margin.
std::string docstring_text(std::string_view literal);
/// With each of Python's escapes replaced by its character. Other backslashes stay.
std::string unescaped(std::string_view text);

bool is_block_comment(std::string_view comment);
/// Whether only white space is before `offset` on its line.
bool is_first_on_line(std::string_view text, size_t offset);

/// Those of `comments` that describe what starts at `offset`.
std::span<const Span> comments_before(std::string_view text, std::span<const Span> comments, uint32_t offset);

}  // namespace cognate::syntax
