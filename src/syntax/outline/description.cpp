// Takes the description of a function out of its code.

#include <algorithm>

#include "base/text.h"
#include "syntax/outline/doc_text.h"
#include "syntax/outline/outline.h"
#include "syntax/outline/wording.h"
#include "syntax/scans/lexer.h"

namespace cognate::syntax {
namespace {

/// What may hold a description, in source order.
struct Prose {
  std::vector<Span> docstrings;  // and other strings that are whole statements
  std::vector<Span> comments;
};

/// An f-string runs code.
bool is_constant_string(std::string_view literal) {
  const size_t quote = literal.find_first_of("\"'");
  return quote != std::string_view::npos &&
         literal.substr(0, quote).find_first_not_of("rRuUbB( \t\n") == std::string_view::npos;
}

Prose prose_of_tree(const Tree& tree) {
  Prose prose;
  const bool has_docstrings = tree.language().line_breaks == LineBreaks::kIndent;
  for (NodeId node = 1; node < tree.size(); ++node) {
    const Span span{tree[node].start - tree.source_start(), span_of(tree, node).end - tree.source_start()};
    if (tree.has(node, kComment)) {
      prose.comments.push_back(span);
    } else if (has_docstrings && tree.has(node, kDirective) && is_constant_string(tree.text(node))) {
      prose.docstrings.push_back(span);
    }
  }
  return prose;
}

/// Whether the string is a statement, as far as its neighbours tell. The code may have lost its line breaks.
bool stands_alone(std::string_view code, const std::vector<Lexeme>& tokens, size_t index) {
  const std::string_view before = index == 0 ? ":" : tokens[index - 1].span.in(code);
  const bool opens = is_any(before, {":", "doc", "moduledoc"}) || (tokens[index].starts_line && before != "=");
  if (index + 1 == tokens.size()) return opens;
  const Lexeme& next = tokens[index + 1];
  return opens && (next.starts_line || !is_any(next.span.in(code), {".", "%", "+", "*", ",", "=", "]", "}", ")"}));
}

Prose prose_of_tokens(std::string_view code, Lexis lexis) {
  Lexed lexed = lex(code, lexis);
  Prose prose{{}, std::move(lexed.comments)};
  if (lexis != Lexis::kPython && lexis != Lexis::kUnknown) return prose;
  int depth = 0;
  for (size_t i = 0; i < lexed.tokens.size(); ++i) {
    const std::string_view text = lexed.tokens[i].span.in(code);
    depth = std::max(0, depth + (is_any(text, {"(", "[", "{"}) ? 1 : 0) - (is_any(text, {")", "]", "}"}) ? 1 : 0));
    if (depth > 0 || lexed.tokens[i].kind != Lexeme::Kind::kLiteral || !is_constant_string(text)) continue;
    const bool triple = is_any(text.substr(text.find_first_of("\"'"), 3), {R"(""")", "'''"});
    const bool after_header = i > 0 && lexed.tokens[i - 1].span.in(code) == ":";
    if ((triple || lexis == Lexis::kPython || after_header) && stands_alone(code, lexed.tokens, i)) {
      prose.docstrings.push_back(lexed.tokens[i].span);
    }
  }
  return prose;
}

Prose prose_of(std::string_view code, const Language* language) {
  auto parsed = language == nullptr ? Tree::parse_any(code) : Tree::parse_fragment(code, *language);
  const Lexis lexis = language == nullptr ? Lexis::kUnknown : language->lexis;
  if (std::holds_alternative<ParseFailure>(parsed) && language != nullptr && lexis == Lexis::kUnknown) {
    parsed = Tree::parse_with_errors(code, *language);
  }
  const auto* tree = std::get_if<Tree>(&parsed);
  if (tree == nullptr) return prose_of_tokens(code, lexis);
  Prose prose = prose_of_tree(*tree);
  // A wrong guess may parse too: PHP takes any text, and to Python `// a` may be a division.
  const bool found_none = prose.comments.empty() && prose.docstrings.empty();
  return found_none && (language == nullptr || tree->has(0, kDamaged)) ? prose_of_tokens(code, lexis) : prose;
}

/// Joins each run of line comments into one.
std::vector<Span> comment_runs(std::string_view code, const std::vector<Span>& comments) {
  std::vector<Span> runs;
  bool open = false;
  for (const Span& comment : comments) {
    const bool is_line = !is_block_comment(comment.in(code));
    const std::string_view gap = open ? Span{runs.back().end, comment.start}.in(code) : "";
    if (open && is_line && is_blank(gap) && std::ranges::count(gap, '\n') <= 1) {
      runs.back().end = comment.end;
    } else {
      runs.push_back(comment);
    }
    open = is_line;
  }
  return runs;
}

/// The comment with its lines if it has them to itself, or else with the space before it if it ends a line.
Span with_its_space(std::string_view code, Span comment) {
  const size_t end = std::min(code.find_first_not_of(" \t\r", comment.end), code.size());
  const auto start = static_cast<uint32_t>(code.substr(0, comment.start).find_last_not_of(" \t") + 1);
  const bool first = is_first_on_line(code, comment.start);
  if (end < code.size() && code[end] != '\n') return {comment.start, first ? static_cast<uint32_t>(end) : comment.end};
  return {start, first ? static_cast<uint32_t>(std::min(end + 1, code.size())) : comment.end};
}

/// In code that has lost its line breaks, a line comment runs on over code. Then only the description goes.
Span part_to_remove(std::string_view code, Span comment, const Wording& wording) {
  const std::string_view text = comment.in(code);
  if (!is_block_comment(text) && trimmed(code).find('\n') == std::string_view::npos) {
    const std::optional<Span> place = wording.find_in(text);
    if (place && text.find_first_not_of(" .!?", place->end) != std::string_view::npos) {
      return {comment.start + place->start, comment.start + place->end};
    }
  }
  return with_its_space(code, comment);
}

/// Released models were trained on code that kept the `r` of `r"""`, and the quotes of a sentence in single ones.
Span part_of_docstring(std::string_view code, Span docstring, std::string_view description) {
  const std::string_view literal = docstring.in(code);
  const auto quote = static_cast<uint32_t>(literal.find_first_of("\"'"));
  if (literal.starts_with('(')) return docstring;
  if (is_any(literal.substr(quote, 3), {R"(""")", "'''"})) return {docstring.start + quote, docstring.end};
  const std::vector<std::string_view> words = words_of(literal.substr(quote));
  if (words.size() < 2 || words != words_of(description) || code.find('\n') == std::string_view::npos) return docstring;
  return {static_cast<uint32_t>(words.front().begin() - code.begin()),
          static_cast<uint32_t>(words.back().end() - code.begin())};
}

std::string without_spans(std::string_view code, const std::vector<Span>& spans) {
  std::string rest;
  size_t done = 0;
  for (const Span& span : spans) {
    if (span.start > done) rest += code.substr(done, span.start - done);
    done = span.end;
    const bool joins_words =
        !rest.empty() && done < code.size() && is_word_part(rest.back()) && is_word_part(code[done]);
    if (joins_words) rest += ' ';
  }
  return rest.append(code.substr(done));
}

std::string without_prose(std::string_view code, const Prose& prose, std::string_view docstring,
                          const Wording& wording) {
  for (const Span& span : prose.docstrings) {
    const std::string_view literal = span.in(code);
    const std::string value = docstring_text(literal);
    if (!wording.is_in(literal) && !wording.is_in(value) && !wording.includes(value)) continue;
    return without_spans(code, {part_of_docstring(code, span, docstring)});
  }
  std::vector<Span> spans;
  for (const Span& run : comment_runs(code, prose.comments)) {
    if (wording.is_in(run.in(code)) || wording.includes(run.in(code)))
      spans.push_back(part_to_remove(code, run, wording));
  }
  return without_spans(code, spans);
}

/// Whether a tree might show what the tokens did not. Code that has lost its line breaks is slow to fail to parse.
bool may_hide_description(std::string_view code, const Wording& wording) {
  const bool has_room = code.find_first_of("\n#") != std::string_view::npos ||
                        code.find("//") != std::string_view::npos || code.find("/*") != std::string_view::npos;
  return has_room && wording.is_in(code);
}

}  // namespace

std::string without_description(std::string_view code, const Language* language, std::string_view docstring) {
  if (is_blank(docstring)) return std::string(code);
  const Wording wording(docstring);
  const Prose by_tokens = prose_of_tokens(code, language == nullptr ? Lexis::kUnknown : language->lexis);
  if (without_prose(code, by_tokens, docstring, wording) == code && !may_hide_description(code, wording))
    return std::string(code);
  return without_prose(code, prose_of(code, language), docstring, wording);
}

}  // namespace cognate::syntax
