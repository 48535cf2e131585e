#include "tokenize/split_names.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "base/text.h"
#include "tokenize/unicode.h"

namespace cognate::tokenize {
namespace {

bool is_gap(char letter) { return letter == ' ' || letter == '_' || (letter >= '\t' && letter <= '\r'); }
bool is_capital_letter(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_small_letter(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_numeral(char letter) { return letter >= '0' && letter <= '9'; }

bool is_sign(char letter) {
  return letter > ' ' && letter <= '~' && !is_gap(letter) && !is_capital_letter(letter) && !is_small_letter(letter) &&
         !is_numeral(letter);
}

/// `at` is not the first.
bool starts_inner_word(std::string_view text, size_t at) {
  if (!is_capital_letter(text[at])) return false;
  const char before = text[at - 1];
  const bool ends_acronym = is_capital_letter(before) && at + 1 < text.size() && is_small_letter(text[at + 1]);
  return is_small_letter(before) || is_numeral(before) || ends_acronym;
}

}  // namespace

std::string split_names(std::string_view text) {
  std::string words;
  for (size_t at = 0; at < text.size(); ++at) {
    if (is_gap(text[at])) continue;
    const bool after_sign = !words.empty() && is_sign(words.back());
    const bool continues = is_sign(text[at])
                               ? after_sign
                               : !words.empty() && !after_sign && !is_gap(text[at - 1]) && !starts_inner_word(text, at);
    if (!continues) words += ' ';
    words += text[at];
  }
  return unicode::encode(unicode::lower_case(unicode::decode(words)));
}

const SortedJson& split_names_steps() {
  static const SortedJson steps = [] {
    constexpr std::string_view kSigns = R"(!-/:-@\[-`{-~)";
    const auto replace = [](const std::string& pattern, const char* content) -> SortedJson {
      return {{"type", "Replace"}, {"pattern", {{"Regex", pattern}}}, {"content", content}};
    };
    return SortedJson::array({
        replace(R"([ _\t-\r]+)", " "),
        replace(fmt::format(R"(\A | \z|(?<=[{0}]) (?=[{0}]))", kSigns), ""),
        replace(
            fmt::format("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[{0}])(?=[^ {0}])|(?<=[^ {0}])(?=[{0}])",
                        kSigns),
            " "),
        {{"type", "Lowercase"}},
        {{"type", "Prepend"}, {"prepend", " "}},
    });
  }();
  return steps;
}

}  // namespace cognate::tokenize
