#include "tokenize/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "base/text.h"
#include "tokenize/unicode_ages.h"

namespace cognate::tokenize::unicode {
namespace {

bool in(std::span<const Range> sorted, char32_t letter) {
  const auto found = std::ranges::lower_bound(sorted, letter, {}, &Range::last);
  return found != sorted.end() && found->first <= letter;
}

const utf8proc_property_t& facts(char32_t letter) { return *utf8proc_get_property(static_cast<int32_t>(letter)); }

int category(char32_t letter) {
  if (letter < 0x80) return facts(letter).category;
  if (in(kOnceMarks, letter)) return UTF8PROC_CATEGORY_MN;
  if (in(kOncePunctuation, letter)) return UTF8PROC_CATEGORY_PO;
  return in(kNewerThanCategories, letter) ? int{UTF8PROC_CATEGORY_CN} : facts(letter).category;
}

int combining_class(char32_t letter) {
  return letter < 0x300 || in(kNewerThanDecompositions, letter) ? 0 : facts(letter).combining_class;
}

}  // namespace

std::u32string decode(std::string_view text) {
  std::u32string letters;
  letters.reserve(text.size());
  while (!text.empty()) {
    int32_t letter = static_cast<uint8_t>(text[0]);
    const ptrdiff_t length =
        letter < 0x80 ? 1 : utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &letter);
    letters += length > 0 ? static_cast<char32_t>(letter) : U'\ufffd';
    text.remove_prefix(std::max<ptrdiff_t>(length, 1));
  }
  return letters;
}

std::string encode(std::u32string_view text) {
  std::string bytes;
  bytes.reserve(text.size());
  for (const char32_t letter : text) {
    std::array<uint8_t, 4> buffer{};
    const ptrdiff_t length = utf8proc_encode_char(static_cast<int32_t>(letter), buffer.data());
    bytes.append(reinterpret_cast<const char*>(buffer.data()), length);
  }
  return bytes;
}

bool is_space(char32_t letter) {
  if (letter <= 0x85) return letter == ' ' || (letter >= '\t' && letter <= '\r') || letter == 0x85;
  const int kind = facts(letter).category;
  return kind >= UTF8PROC_CATEGORY_ZS && kind <= UTF8PROC_CATEGORY_ZP;
}

bool is_control(char32_t letter) {
  const int kind = category(letter);
  return kind == UTF8PROC_CATEGORY_CC || kind == UTF8PROC_CATEGORY_CF || kind == UTF8PROC_CATEGORY_CO;
}

bool is_punctuation(char32_t letter) {
  const int kind = category(letter);
  return kind >= UTF8PROC_CATEGORY_PC && kind <= (letter < 0x80 ? UTF8PROC_CATEGORY_SO : UTF8PROC_CATEGORY_PO);
}

bool is_nonspacing_mark(char32_t letter) { return category(letter) == UTF8PROC_CATEGORY_MN; }

bool is_ideograph(char32_t letter) {
  constexpr auto kBlocks = std::to_array<Range>({{0x3400, 0x4dbf},
                                                 {0x4e00, 0x9fff},
                                                 {0xf900, 0xfaff},
                                                 {0x20000, 0x2a6df},
                                                 {0x2a700, 0x2b81f},
                                                 {0x2b920, 0x2ceaf},
                                                 {0x2f800, 0x2fa1f}});
  return in(kBlocks, letter);
}

std::u32string lower_case(std::u32string_view text) {
  std::u32string lower;
  lower.reserve(text.size());
  for (const char32_t letter : text) {
    lower += static_cast<char32_t>(utf8proc_tolower(static_cast<int32_t>(letter)));
    if (letter == U'\u0130') lower += U'\u0307';  // the one capital whose small form is two characters
  }
  return lower;
}

std::u32string decompose(std::u32string_view text, bool compatible) {
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | (compatible ? UTF8PROC_COMPAT : 0));
  std::u32string parts;
  parts.reserve(text.size());
  for (const char32_t letter : text) {
    if (letter < 0x80 || in(kNewerThanDecompositions, letter)) {
      parts += letter;
      continue;
    }
    std::array<int32_t, 32> buffer{};  // the longest has 18
    const ptrdiff_t count =
        utf8proc_decompose_char(static_cast<int32_t>(letter), buffer.data(), buffer.size(), options, nullptr);
    parts.append(buffer.begin(), buffer.begin() + std::max<ptrdiff_t>(count, 0));
  }
  // utf8proc's own ordering takes quadratic time on a long run of marks.
  for (auto run = parts.begin(); run != parts.end();) {
    run = std::find_if(run, parts.end(), combining_class);
    const auto end = std::find_if_not(run, parts.end(), combining_class);
    std::ranges::stable_sort(run, end, {}, combining_class);
    run = end;
  }
  return parts;
}

std::u32string compose(std::u32string_view decomposed) {
  std::vector<int32_t> letters(decomposed.begin(), decomposed.end());
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STABLE);
  const ptrdiff_t count = utf8proc_normalize_utf32(letters.data(), std::ssize(letters), options);
  return {letters.begin(), letters.begin() + std::max<ptrdiff_t>(count, 0)};
}

}  // namespace cognate::tokenize::unicode
