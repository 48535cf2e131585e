#pragma once

// Characters as the `tokenizers` library classes them.

#include <string>
#include <string_view>

namespace cognate::tokenize::unicode {

/// Each byte that is not UTF-8 becomes U+FFFD.
std::u32string decode(std::string_view text);
std::string encode(std::u32string_view text);

bool is_space(char32_t letter);
/// A control, format or private-use character.
bool is_control(char32_t letter);
/// Also every ASCII symbol.
bool is_punctuation(char32_t letter);
bool is_nonspacing_mark(char32_t letter);
bool is_ideograph(char32_t letter);

/// One character at a time, so without regard to context.
std::u32string lower_case(std::u32string_view text);
/// NFD, or NFKD with `compatible`.
std::u32string decompose(std::u32string_view text, bool compatible);
/// Makes NFC of NFD, and NFKC of NFKD.
std::u32string compose(std::u32string_view decomposed);

}  // namespace cognate::tokenize::unicode
