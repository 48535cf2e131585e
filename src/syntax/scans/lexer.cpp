#include "syntax/scans/lexer.h"

#include <algorithm>
#include <string>

namespace cognate::syntax {
namespace {

class Lexer {
 public:
  Lexer(std::string_view text, Lexis lexis) : text_(text), lexis_(lexis) {}

  Lexed run() && {
    if (sees("\xef\xbb\xbf")) at_ = line_start_ = 3;
    while (skip_space(), at_ < text_.size()) {
      const auto start = static_cast<uint32_t>(at_);
      if (skip_comment()) {
        result_.comments.push_back({start, static_cast<uint32_t>(at_)});
        continue;
      }
      const Sort kind = skip_token();
      if (starts_line_) indent_ = start - line_start_;
      result_.tokens.push_back({{start, static_cast<uint32_t>(at_)}, kind, starts_line_, indent_});
      starts_line_ = false;
    }
    return std::move(result_);
  }

 private:
  using Sort = Lexeme::Kind;
  static constexpr size_t kNone = std::string_view::npos;

  bool sees(std::string_view start) const { return text_.substr(at_).starts_with(start); }
  char letter(size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  size_t line_end() const { return std::min(text_.find('\n', at_), text_.size()); }
  std::string_view previous() const { return result_.tokens.empty() ? "" : result_.tokens.back().span.in(text_); }
  bool touches_word() const { return at_ > 0 && is_word_part(text_[at_ - 1]); }

  void skip_past(std::string_view closer, size_t from) {
    const size_t found = text_.find(closer, from);
    at_ = found == kNone ? text_.size() : found + closer.size();
  }

  void skip_space() {
    for (; at_ < text_.size(); ++at_) {
      if (sees("\\\n") || sees("\\\r\n")) {
        at_ = line_end();
      } else if (text_[at_] == '\n') {
        starts_line_ = true;
        line_start_ = at_ + 1;
      } else if (std::string_view(" \t\r\f\v").find(text_[at_]) == kNone) {
        return;
      }
    }
  }

  bool sees_line_comment() const {
    if (lexis_ == Lexis::kPython) return sees("#");
    if (lexis_ == Lexis::kJavaScript && at_ == 0 && sees("#!")) return true;
    // An address may stand in the text of JSX.
    if (sees("//")) return !text_.substr(0, at_).ends_with("http:") && !text_.substr(0, at_).ends_with("https:");
    return lexis_ == Lexis::kUnknown &&
           (sees("#") || sees("-- ") || (starts_line_ && (sees("--") || sees(";") || sees("%"))));
  }

  bool skip_comment() {
    if (sees_line_comment()) {
      at_ = line_end();
      if (text_[at_ - 1] == '\r') --at_;
    } else if (lexis_ != Lexis::kPython && sees("/*")) {
      skip_past("*/", at_ + 2);
    } else {
      return false;
    }
    return true;
  }

  Sort skip_token() {
    const char first = text_[at_];
    if (lexis_ == Lexis::kC && first == '#' && starts_line_) return skip_directive();
    if (lexis_ == Lexis::kPython && sees_magic()) {
      at_ = line_end();
      return Sort::kLiteral;
    }
    if (is_word_part(first)) return skip_word();
    if (((first == '"' || first == '\'') && skip_string(false)) || skip_backticks() || skip_regex()) {
      return Sort::kLiteral;
    }
    if (first == '(' || first == '[' || first == '{') ++depth_;
    if (first == ')' || first == ']' || first == '}') depth_ = std::max(depth_ - 1, 0);
    if (!braces_in_templates_.empty()) braces_in_templates_.back() += (first == '{' ? 1 : 0) - (first == '}' ? 1 : 0);
    const bool pair = (lexis_ == Lexis::kJavaScript ? sees("=>") : sees("->")) || (lexis_ == Lexis::kC && sees("::"));
    at_ += pair ? 2 : 1;
    return Sort::kSymbol;
  }

  bool sees_magic() const {
    return depth_ == 0 && (sees("%") || sees("!") || sees("?")) && !sees("!=") && (starts_line_ || previous() == "=");
  }

  Sort skip_directive() {
    while (at_ < text_.size() && text_[at_] != '\n') {
      if (sees("\\\n") || sees("\\\r\n")) {
        at_ = line_end() + 1;
      } else if (sees("/*")) {
        skip_past("*/", at_ + 2);
      } else if (sees("//")) {
        at_ = line_end() - 1;
        if (text_[at_] != '\\') ++at_;
      } else if (!sees("\"") || !skip_string(false)) {
        ++at_;
      }
    }
    return Sort::kDirective;
  }

  Sort skip_word() {
    const size_t start = at_;
    const bool number = text_[at_] >= '0' && text_[at_] <= '9';
    while (is_word_part(letter(at_)) || (number && lexis_ == Lexis::kC && sees("'") && is_word_part(letter(at_ + 1)))) {
      ++at_;
    }
    const std::string_view word = text_.substr(start, at_ - start);
    if (lexis_ == Lexis::kC && sees("\"") && is_any(word, {"R", "LR", "uR", "UR", "u8R"})) {
      constexpr size_t kLongestDelimiter = 16;
      if (const size_t size = text_.substr(at_ + 1, kLongestDelimiter + 1).find('('); size != kNone) {
        skip_past(")" + std::string(text_.substr(at_ + 1, size)) + "\"", at_ + size + 2);
        return Sort::kLiteral;
      }
    }
    const bool is_prefix = (lexis_ == Lexis::kPython || lexis_ == Lexis::kUnknown) && word.size() <= 2 &&
                           word.find_first_not_of("rRbBuUfFtT") == kNone;
    if (is_prefix && (sees("\"") || sees("'")) && skip_string(word.find_first_of("fFtT") != kNone))
      return Sort::kLiteral;
    return number ? Sort::kLiteral : Sort::kWord;
  }

  /// The offset after the closing `quotes`, or kNone. With `has_fields`, quotes between braces do not close it.
  size_t find_string_end(std::string_view quotes, bool has_fields) const {
    int fields = 0;
    for (size_t at = at_ + quotes.size(); at < text_.size(); ++at) {
      if (fields == 0 && text_.substr(at).starts_with(quotes)) return at + quotes.size();
      if (text_[at] == '\n' && quotes.size() == 1) break;
      if (text_[at] == '\\' && !(has_fields && letter(at + 1) == '{')) {
        at += text_.substr(at + 1).starts_with("\r\n") ? 2 : 1;
      } else if (has_fields && text_[at] == '{') {
        if (fields == 0 && letter(at + 1) == '{') {
          ++at;
        } else {
          ++fields;
        }
      } else if (fields > 0 && text_[at] == '}') {
        --fields;
      }
    }
    return kNone;
  }

  bool skip_string(bool has_fields) {
    // In the text of JSX, this is an apostrophe.
    if (lexis_ == Lexis::kJavaScript && touches_word() &&
        !is_any(previous(), {"case", "return", "from", "import", "in"})) {
      return false;
    }
    const bool has_triples = lexis_ == Lexis::kPython || lexis_ == Lexis::kJava || lexis_ == Lexis::kUnknown;
    if (has_triples && (sees(R"(""")") || sees("'''"))) {
      at_ = std::min(find_string_end(text_.substr(at_, 3), false), text_.size());
      return true;
    }
    size_t end = has_fields && may_search() ? find_string_end(text_.substr(at_, 1), true) : kNone;
    if (end == kNone && has_fields) note_failed_search();
    if (end == kNone && may_search()) end = find_string_end(text_.substr(at_, 1), false);
    return finish_search(end);
  }

  /// A search that fails has read the rest of its line, so only a few may fail on each.
  bool may_search() const {
    constexpr int kMostFailures = 8;
    return failed_line_ != line_start_ || failures_ < kMostFailures;
  }

  void note_failed_search() {
    failures_ = failed_line_ == line_start_ ? failures_ + 1 : 1;
    failed_line_ = line_start_;
  }

  bool finish_search(size_t end) {
    if (end == kNone) {
      note_failed_search();
    } else {
      at_ = end;
    }
    return end != kNone;
  }

  /// Go's raw string, or the part of a JavaScript template up to its end or its next expression.
  bool skip_backticks() {
    if (sees("`") && lexis_ == Lexis::kGo) {
      skip_past("`", at_ + 1);
      return true;
    }
    const bool resumes = sees("}") && !braces_in_templates_.empty() && braces_in_templates_.back() == 0;
    if (lexis_ != Lexis::kJavaScript || (!sees("`") && !resumes)) return false;
    if (resumes) braces_in_templates_.pop_back();
    for (++at_; at_ < text_.size() && !sees("`") && !sees("${");)
      at_ = std::min(at_ + (sees("\\") ? 2 : 1), text_.size());
    if (sees("${")) braces_in_templates_.push_back(0);
    at_ = std::min(at_ + (sees("${") ? 2 : 1), text_.size());
    return true;
  }

  bool expects_operand() const {
    if (result_.tokens.empty()) return true;
    const std::string_view before = previous();
    if (result_.tokens.back().kind == Sort::kSymbol) {
      const size_t start = result_.tokens.back().span.start;
      const bool asserts = before == "!" && start > 0 && (is_word_part(text_[start - 1]) || text_[start - 1] == ')');
      return !asserts && !is_any(before, {")", "]", "<"}) && (before != "}" || (starts_line_ && !sees("/>")));
    }
    return before.ends_with("${") || is_any(before, {"return", "typeof", "case", "in", "of", "else", "yield", "await"});
  }

  bool skip_regex() {
    if (lexis_ != Lexis::kJavaScript || !sees("/") || !expects_operand() || !may_search()) return false;
    bool in_class = false;
    for (size_t at = at_ + 1; at < text_.size() && text_[at] != '\n'; at += text_[at] == '\\' ? 2 : 1) {
      if (text_[at] == '/' && !in_class) return finish_search(at + 1);
      in_class = text_[at] == '[' || (in_class && text_[at] != ']');
    }
    return finish_search(kNone);
  }

  const std::string_view text_;
  const Lexis lexis_;
  Lexed result_;
  size_t at_ = 0;
  size_t line_start_ = 0;
  uint32_t indent_ = 0;
  bool starts_line_ = true;
  int depth_ = 0;                         // of brackets
  std::vector<int> braces_in_templates_;  // how many are open in each `${`
  size_t failed_line_ = kNone;
  int failures_ = 0;
};

}  // namespace

Lexed lex(std::string_view text, Lexis lexis) { return Lexer(text, lexis).run(); }

}  // namespace cognate::syntax
