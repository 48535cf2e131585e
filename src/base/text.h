#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cognate {

/// What is no character, such as half of a surrogate pair, becomes U+FFFD.
void append_utf8(std::string& text, uint32_t point);

/// The length of the well-formed UTF-8 character that starts `bytes`, or 0.
size_t utf8_character_length(std::string_view bytes);

bool is_utf8(std::string_view bytes);

/// The mark that text in UTF-16 starts with, or would if it had one; empty for other text.
std::string_view utf16_byte_order_mark(std::string_view bytes);

/// UTF-8 from text as people save it: UTF-8 or UTF-16 with or without a byte-order mark. Bytes that are not UTF-8 are
/// read as Latin-1.
std::string decode_text(std::string_view bytes);

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);

/// Whether `text` is empty or ASCII white space.
bool is_blank(std::string_view text);

/// Without the ASCII white space at its ends.
std::string_view trimmed(std::string_view text);

/// `text` cut to about `limit` bytes, with control characters escaped, so that it is safe in a message on a terminal.
std::string printable(std::string_view text, size_t limit = 200);

/// The candidate with the least edit distance to `name`; empty if there is no candidate.
std::string nearest_name(std::string_view name, const std::vector<std::string>& candidates);

/// "1 file", "2 files".
std::string counted(int64_t count, std::string_view noun);

/// "a file", "an empty file".
std::string with_article(std::string_view noun);

/// "a, b or c".
std::string list_alternatives(const std::vector<std::string>& names);

}  // namespace cognate
