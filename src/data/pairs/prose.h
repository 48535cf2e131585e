#pragma once

// Turns what programmers write about a function into a query.

#include <string>
#include <string_view>

namespace cognate::data {

/// A doc comment's first paragraph on one line, without markup. Go's convention of starting with the function's `name`
/// would give the answer away, so that goes too.
std::string query_from_doc(std::string_view doc, std::string_view name, std::string_view language);

/// "parse http header" from `parseHTTPHeader`. Empty for a name that says too little, or is a test's.
std::string query_from_name(std::string_view name);

/// A commit's subject without its tags and ticket numbers. Empty if it tells of upkeep, and not of what code does.
std::string query_from_commit(std::string_view subject);

/// Whether it is a note to programmers or tools, or a licence, and describes nothing.
bool is_boilerplate(std::string_view text);

/// Whether it is too short to search with, or is code that was commented out.
bool is_no_sentence(std::string_view text);

/// Whether a file that starts so says that a program wrote it.
bool is_generated(std::string_view start);

}  // namespace cognate::data
