#include <utility>

#include "syntax/scans/heading.h"
#include "syntax/scans/scan.h"

namespace cognate::syntax::scans {
namespace {

class DeclarationScan {
 public:
  DeclarationScan(const Tokens& tokens, Lexis lexis) : tokens_(tokens), lexis_(lexis) {}

  Sketch run() && {
    levels_.push_back({tokens_.size(), 0, Holds::kDeclarations});
    for (int index = 0; index < tokens_.size(); ++index) {
      const std::string_view text = tokens_[index];
      if (index == levels_.back().end) {
        const bool ends_statement = levels_.back().ends_statement;
        levels_.pop_back();
        if (ends_statement) levels_.back().statement = index + 1;
      } else if (text == "{" && !is_part_of_heading(index)) {
        open_brace(index);
      } else if (tokens_.partner(index) > index) {
        levels_.push_back({tokens_.partner(index), index + 1, Holds::kCode});
      } else if (text == ";" || text == "}") {
        levels_.back().statement = index + 1;
        if (levels_.back().holds == Holds::kConstants) levels_.back().holds = Holds::kDeclarations;
      }
    }
    return std::move(sketch_);
  }

 private:
  enum class Holds : uint8_t { kDeclarations, kConstants, kCode };
  /// The inside of a pair of brackets.
  struct Level {
    int end;
    int statement;  // the first token of the current one
    Holds holds;
    bool ends_statement = false;
    int class_name = kNoToken;
    int known_heading_end = kNoToken;
  };

  /// A brace of `requires { ... }`, or of a member's initializer.
  bool is_part_of_heading(int brace) const {
    if (brace < levels_.back().known_heading_end) return true;
    const int keyword = tokens_[brace - 1] == ")" ? tokens_.before(brace) - 1 : brace - 1;
    return lexis_ == Lexis::kC && tokens_[keyword] == "requires" &&
           is_any(tokens_[keyword - 1], {"requires", "&", "|"});
  }

  void open_brace(int brace) {
    const Level level = levels_.back();
    Holds holds = Holds::kCode;
    Heading heading;
    if (brace != level.known_heading_end) heading = read_heading(tokens_, level.statement, brace, lexis_);
    if (level.holds == Holds::kConstants || is_anonymous_class(brace)) {
      holds = Holds::kDeclarations;
      heading = {};
      add_owner(brace, heading);
    } else if (heading.declares >= Heading::Declares::kClass) {
      holds = Holds::kDeclarations;
      if (heading.declares == Heading::Declares::kEnum)
        holds = lexis_ == Lexis::kJava ? Holds::kConstants : Holds::kCode;
      add_owner(brace, heading);
    } else if (level.holds == Holds::kDeclarations && brace != level.known_heading_end) {
      const int body = read_function(level, heading, brace);
      if (body > brace) {
        levels_.back().known_heading_end = body;
        if (tokens_.opens(brace, "{")) levels_.push_back({tokens_.partner(brace), brace + 1, Holds::kCode});
        return;
      }
      // `extern "C"`, or a macro that opens a namespace or a class.
      const bool is_unknown = body == kNoToken && heading.declares == Heading::Declares::kNothing;
      if (is_unknown && lexis_ == Lexis::kC && tokens_.before(brace) >= level.statement) holds = Holds::kDeclarations;
    }
    levels_.back().statement = brace + 1;
    if (tokens_.opens(brace, "{"))
      levels_.push_back({tokens_.partner(brace), brace + 1, holds, true, heading.name_end});
  }

  void add_owner(int brace, const Heading& heading) {
    const int end = tokens_.opens(brace, "{") ? tokens_.partner(brace) : levels_.back().end - 1;
    sketch_.owners.push_back({tokens_.span(brace, end), tokens_.span(heading.name, heading.name_end),
                              heading.declares == Heading::Declares::kNamespace});
  }

  bool is_anonymous_class(int brace) const {
    if (lexis_ != Lexis::kJava || tokens_[brace - 1] != ")") return false;
    int index = tokens_.before(tokens_.before(brace));
    constexpr int kLongestType = 32;
    for (int step = 0; step < kLongestType && (tokens_.is_word(index) || is_any(tokens_[index], {".", "<", "@"}));
         ++step) {
      if (tokens_[index] == "new") return true;
      index = tokens_.before(index);
    }
    return false;
  }

  /// Adds the function whose heading ends at `brace`, and returns the brace of its body; or kNoToken if it is none.
  int read_function(const Level& level, Heading heading, int brace) {
    int first = level.statement;
    if (lexis_ == Lexis::kC && first == brace) {
      first = start_of_old_style(brace, heading);
    } else if (lexis_ == Lexis::kJava && level.class_name != kNoToken &&
               tokens_[brace - 1] == tokens_[level.class_name] && heading.declares == Heading::Declares::kNothing) {
      heading = {Heading::Declares::kFunction, brace - 1, brace - 1};  // the constructor of a record
    }
    if (heading.declares != Heading::Declares::kFunction) return kNoToken;
    const int body = heading.has_initializers ? after_initializers(brace) : brace;
    FunctionSketch function = sketch_heading(tokens_, first, heading, lexis_);
    if (!tokens_.opens(body, "{")) {
      sketch_.unclosed.push_back(function.code.start);
    } else if (holds_statements(body) || tokens_.starts_line(tokens_.partner(body))) {
      int last = tokens_.partner(body);
      while (tokens_[last + 1] == "catch" && tokens_.opens(tokens_.after(last + 2), "{")) {
        last = tokens_.partner(tokens_.after(last + 2));
      }
      function.code.end = tokens_.span(last, last).end;
      sketch_.functions.push_back(std::move(function));
    }
    return body;
  }

  int after_initializers(int index) const {
    const auto is_body = [&] {
      return tokens_[index] == "{" && !tokens_.is_word(index - 1) && tokens_[index - 1] != ">";
    };
    const int first = index;
    while (index < levels_.back().end && tokens_[index] != ";" && !is_body()) {
      // A macro may end the list.
      const bool goes_on = tokens_[index] != "{" || is_any(tokens_[tokens_.after(index)], {",", "{", "."});
      if (!goes_on && tokens_.gap(tokens_.after(index)).find('#') == std::string_view::npos) return index;
      index = tokens_.after(index);
    }
    return tokens_[index] == "{" ? index : first;
  }

  /// Prose may have parentheses and braces too.
  bool holds_statements(int body) const {
    const std::string_view last = tokens_[tokens_.partner(body) - 1];
    return is_any(last, {"{", "}", ";", ")"}) || looks_like_macro(last) ||
           is_any(tokens_[body + 1], {"return", "throw"});
  }

  /// Reads `int f(a, b) int a; char *b;` backwards from the brace after it, and returns its first token.
  int start_of_old_style(int brace, Heading& heading) const {
    constexpr int kFarthest = 400;
    const int limit = std::max(brace - kFarthest, 0);
    int open = tokens_[brace - 1] == ";" ? tokens_.before(brace) : limit;
    while (open > limit && !is_any(tokens_[open], {"{", "}"}) &&
           !(tokens_.opens(open, "(") && tokens_.is_word(open - 1) && tokens_.is_word(tokens_.after(open)))) {
      open = tokens_.before(open);
    }
    if (open <= limit || tokens_[open] != "(") return brace;
    heading = {Heading::Declares::kFunction, open - 1, open - 1};
    int first = open - 1;
    while (first > limit && (tokens_.is_word(first - 1) || tokens_[first - 1] == "*")) --first;
    return first;
  }

  const Tokens& tokens_;
  const Lexis lexis_;
  Sketch sketch_;
  std::vector<Level> levels_;
};

}  // namespace

Sketch declarations(const Tokens& tokens, Lexis lexis) { return DeclarationScan(tokens, lexis).run(); }

}  // namespace cognate::syntax::scans
