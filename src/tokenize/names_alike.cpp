#include "tokenize/names_alike.h"

#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <array>

namespace cognate::tokenize {
namespace {

constexpr std::string_view kAnyName = "v";
constexpr std::string_view kWhiteSpace = " \t\r\n";

/// Those of all languages together, but for words that are as often variables. Sorted.
constexpr auto kKeywords = std::to_array<std::string_view>(
    {"False",   "None",      "True",    "and",        "async",   "await",  "bool",     "boolean", "break",
     "case",    "catch",     "char",    "cin",        "class",   "const",  "continue", "cout",    "def",
     "default", "defer",     "delete",  "do",         "double",  "elif",   "else",     "elsif",   "endl",
     "except",  "false",     "finally", "float",      "fn",      "for",    "foreach",  "func",    "function",
     "goto",    "if",        "in",      "instanceof", "int",     "lambda", "let",      "long",    "loop",
     "new",     "nil",       "not",     "null",       "nullptr", "or",     "raise",    "range",   "return",
     "self",    "short",     "struct",  "super",      "switch",  "this",   "throw",    "true",    "try",
     "typeof",  "undefined", "unless",  "unsigned",   "var",     "void",   "while",    "with",    "yield"});
static_assert(std::ranges::is_sorted(kKeywords));

bool is_ascii_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_ascii_letter(char letter) { return (letter | ' ') >= 'a' && (letter | ' ') <= 'z'; }
bool is_name_part(char letter) {
  return is_ascii_letter(letter) || is_ascii_digit(letter) || letter == '_' || letter == '$';
}
bool is_quote(char letter) { return letter == '"' || letter == '\''; }

/// One that is not closed ends with its line.
size_t literal_length(std::string_view text) {
  size_t at = 1;
  for (; at < text.size() && text[at] != '\n' && text[at] != text[0]; ++at) {
    if (text[at] == '\\' && at + 1 < text.size() && text[at + 1] != '\n') ++at;
  }
  return at < text.size() && text[at] == text[0] ? at + 1 : at;
}

/// 0 if `text` starts with none.
size_t comment_length(std::string_view text) {
  const auto through = [&](std::string_view closer) {
    const size_t found = text.find(closer, closer.size());
    return found == std::string_view::npos ? text.size() : found + closer.size();
  };
  if (text.starts_with("/*")) return through("*/");
  if (text.starts_with(R"(""")")) return through(R"(""")");
  const bool is_hash_comment = text[0] == '#' && (text.size() == 1 || !is_ascii_letter(text[1]));
  return is_hash_comment || text.starts_with("//") ? std::min(text.find('\n'), text.size()) : 0;
}

size_t token_length(std::string_view text) {
  if (is_quote(text[0])) return literal_length(text);
  return std::max<size_t>(1, std::ranges::find_if_not(text, is_name_part) - text.begin());
}

}  // namespace

bool is_keyword(std::string_view word) { return std::ranges::binary_search(kKeywords, word); }

std::string without_comments(std::string_view code) {
  std::string kept;
  kept.reserve(code.size());
  while (!code.empty()) {
    const size_t comment = comment_length(code);
    const size_t length = comment > 0 ? comment : token_length(code);
    kept += comment > 0 ? " " : code.substr(0, length);
    code.remove_prefix(length);
  }
  return kept;
}

std::vector<std::string_view> alike_tokens(std::string_view code) {
  const auto skip_white_space = [&] { code.remove_prefix(std::min(code.find_first_not_of(kWhiteSpace), code.size())); };
  std::vector<std::string_view> tokens;
  for (skip_white_space(); !code.empty();) {
    const std::string_view token = code.substr(0, token_length(code));
    code.remove_prefix(token.size());
    skip_white_space();
    const bool is_name = is_name_part(token[0]) && !is_ascii_digit(token[0]);
    const bool is_member = !tokens.empty() && tokens.back() == ".";
    const bool stays = !is_name || is_member || code.starts_with('(') || is_keyword(token);
    tokens.push_back(stays ? token : kAnyName);
  }
  return tokens;
}

std::string make_names_alike(std::string_view code) {
  const std::string bare = without_comments(code);
  std::string alike;
  for (const std::string_view token : alike_tokens(bare)) alike += token;
  std::erase_if(alike, [](char letter) { return kWhiteSpace.find(letter) != std::string_view::npos; });
  return alike;
}

std::vector<std::pair<std::string, std::string>> names_alike_replacements() {
  const std::string literal = R"("(?:[^"\\\n]++|\\[^\n]?)*+"?|'(?:[^'\\\n]++|\\[^\n]?)*+'?)";
  const std::string comment = R"(/\*[\s\S]*?(?:\*/|\z)|"""[\s\S]*?(?:"""|\z)|(?://|#(?![A-Za-z]))[^\n]*+)";
  const std::string word = "[A-Za-z0-9_$]++";
  const std::string space = R"([ \t\r\n]*+)";
  const std::string keyword = fmt::format("(?:{})(?![A-Za-z0-9_$])", fmt::join(kKeywords, "|"));
  // Each goes on from the last match, passes over what stays, and matches only what follows \K.
  const std::string up_to_comment =
      fmt::format(R"(\G(?:(?!""")(?:{})|[^"'/#]++|/(?![/*])|#(?=[A-Za-z]))*+\K)", literal);
  const std::string up_to_variable = fmt::format(
      R"(\G(?:{0}|\.{2}{1}|(?=[0-9]){1}|{1}(?={2}\()|{3}|[^A-Za-z0-9_$])*+\K)", literal, word, space, keyword);
  return {{fmt::format("{}(?:{})", up_to_comment, comment), " "},
          {up_to_variable + word, std::string(kAnyName)},
          {R"([ \t\r\n]+)", ""}};
}

}  // namespace cognate::tokenize
