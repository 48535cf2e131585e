#include "tokenize/codegen/join_words.h"

#include "base/text.h"
#include "syntax/language.h"
#include "tokenize/codegen/code_tokens.h"
#include "tokenize/codegen/literals.h"

namespace cognate::tokenize {
namespace {

std::string with_white_space(std::string_view words) {
  std::string text(words);
  replace_all(text, kNewLineInLiteral, "\n");
  replace_all(text, kTabInLiteral, "\t");
  std::erase(text, ' ');
  replace_all(text, kSpaceInLiteral, " ");
  return text;
}

/// Where the first quote is, if a string starts here. A prefix of two letters is a word of its own.
size_t find_opening_quote(std::string_view words, bool is_python) {
  const size_t quote = words.substr(0, 4).find_first_of("'\"");
  if (quote == std::string_view::npos) return quote;
  const std::string prefix = lower_case(words.substr(0, quote));
  const bool is_prefix = is_python ? syntax::is_any(prefix, {"", "r", "b", "u", "f", "br ", "rb ", "fr ", "rf ", "rr"})
                                   : syntax::is_any(prefix, {"", "l", "u", "u8", "u8 ", "r"});
  return is_prefix ? quote : std::string_view::npos;
}

/// One that does not end runs to the end of its line.
size_t end_of_string(std::string_view words, size_t open) {
  const std::string triple(3, words[open]);
  const std::string_view quotes = words.substr(open, words.substr(open).starts_with(triple) ? 3 : 1);
  bool escaped = false;
  for (size_t at = open + quotes.size(); at < words.size(); ++at) {
    if (words[at] == ' ') continue;
    if (!escaped && words.substr(at).starts_with(quotes)) return at + quotes.size();
    escaped = !escaped && words[at] == '\\';
  }
  return std::min(words.size(), words.find(kNewLine));
}

}  // namespace

std::vector<std::string> join_words(std::string_view words, bool is_python) {
  std::vector<std::string> tokens;
  for (words = trimmed(words); !words.empty(); words = trimmed(words)) {
    const std::string_view word = words.substr(0, words.find(' '));
    const auto up_to = [&](std::string_view end) { return std::min(words.size(), words.find(end, word.size())); };
    size_t length = word.size();
    size_t skipped = 0;
    if (word == (is_python ? "#" : "//")) {
      length = up_to(kEndOfComment);
      skipped = kEndOfComment.size();
    } else if (word == "/*" && !is_python) {
      length = up_to("*/") + 2;
    } else if (const size_t quote = find_opening_quote(words, is_python); quote != std::string_view::npos) {
      length = end_of_string(words, quote);
    }
    tokens.push_back(with_white_space(words.substr(0, length)));
    words.remove_prefix(std::min(words.size(), length + skipped));
  }
  return tokens;
}

}  // namespace cognate::tokenize
