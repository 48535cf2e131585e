// Also TypeScript and Flow, whose types are passed over, since that of a function looks like an arrow function.

#include <algorithm>
#include <utility>

#include "syntax/scans/scan.h"
#include "syntax/scans/script_extents.h"

namespace cognate::syntax::scans {
namespace {

bool is_member_modifier(std::string_view word) {
  return is_any(word, {"static", "async", "get", "set", "*", "public", "private", "protected", "override", "readonly"});
}

class ScriptScan {
 public:
  explicit ScriptScan(const Tokens& tokens) : tokens_(tokens), steps_(int64_t{kStepsForEachToken} * tokens.size()) {}

  Sketch run() && {
    levels_.push_back({tokens_.size(), Holds::kCode});
    for (int index = 0; index < tokens_.size();) {
      while (index >= levels_.back().end) levels_.pop_back();
      const int next = after_types(index);
      index = next > index ? next : read(index);
    }
    return std::move(sketch_);
  }

 private:
  enum class Holds : uint8_t { kCode, kBraces, kMembers, kParameters };
  /// The inside of a pair of brackets.
  struct Level {
    int end;
    Holds holds;
    int questions = 0;          // that wait for their `:`
    int typed = kNoToken;       // the last name with a type
    int type_end = kNoToken;    // the index after that type
    int class_name = kNoToken;  // or the keyword, of the class whose body comes next
    int signature_end = kNoToken;
  };

  /// The index after the types that start at `index`, or `index`.
  int after_types(int index) {
    Level& level = levels_.back();
    const std::string_view text = tokens_[index];
    if (text == ":" && (index < level.signature_end || is_annotation(index))) {
      level.typed = tokens_.before(is_any(tokens_[index - 1], {"?", "!"}) ? index - 1 : index);
      return level.type_end = after_type(tokens_, index + 1);
    }
    if (tokens_.opens(index, "<") && tokens_.gap(index).empty() && ends_operand(tokens_, index - 1))
      return tokens_.after(index);
    if (!tokens_.is_word(index) || tokens_[index - 1] == ".") return index;
    if (is_any(text, {"as", "satisfies"}) && ends_operand(tokens_, index - 1) && !tokens_.starts_line(index) &&
        !is_member_modifier(tokens_[index - 1])) {
      const bool is_jsx = tokens_[index + 1] == "{" && is_any(tokens_[index + 3], {".", "("});
      return is_jsx ? index : after_type(tokens_, index + 1);
    }
    if (!is_any(text, {"type", "interface"}) || !tokens_.is_word(index + 1) || tokens_.starts_line(index + 1))
      return index;
    int next = tokens_.opens(index + 2, "<") ? tokens_.after(index + 2) : index + 2;
    if (text == "type") return tokens_[next] == "=" ? after_type(tokens_, next + 1) : index;
    while (is_any(tokens_[next], {"extends", ","})) next = after_type(tokens_, next + 1);
    return tokens_.opens(next, "{") ? tokens_.after(next) : index;
  }

  bool is_annotation(int colon) const {
    const Level& level = levels_.back();
    if (level.questions > 0) return false;
    const int name = tokens_.before(tokens_[colon - 1] == "!" ? colon - 1 : colon);
    return level.holds >= Holds::kMembers || is_any(tokens_[name - 1], {"const", "let", "var"}) ||
           (level.holds == Holds::kCode && levels_.size() > 1);  // Flow's cast
  }

  /// Returns the next index to read.
  int read(int index) {
    Level& level = levels_.back();
    const std::string_view text = tokens_[index];
    if (index >= level.signature_end && (tokens_[index - 1] != "." || tokens_[index - 2] == ".")) {
      if (!read_method(index) && !read_function(index)) read_arrow(index);
      const bool names_class = tokens_.is_word(index + 1) || is_any(tokens_[index + 1], {"{", "<"});
      if (text == "class" && names_class) level.class_name = index;
    }
    if (asks(tokens_, index) && level.holds != Holds::kMembers) ++level.questions;
    if (asks(tokens_, index) && level.holds == Holds::kMembers && !tokens_.gap(index).empty()) ++level.questions;
    if (text == ":" || text == ";") level.questions = text == ";" ? 0 : std::max(level.questions - 1, 0);
    if (text == "<" && index < level.signature_end) return tokens_.after(index);
    if (tokens_.partner(index) < index || text == "<") return index + 1;
    if (text == "{") {
      open_brace(index);
    } else {
      const bool holds_parameters = text == "(" && (index < level.signature_end || level.holds == Holds::kMembers);
      levels_.push_back({tokens_.partner(index), holds_parameters ? Holds::kParameters : Holds::kCode});
    }
    return index + 1;
  }

  void open_brace(int brace) {
    const int keyword = std::exchange(levels_.back().class_name, kNoToken);
    const bool is_named =
        keyword != kNoToken && tokens_.is_word(keyword + 1) && !is_any(tokens_[keyword + 1], {"extends", "implements"});
    int name = is_named ? keyword + 1 : receiver_of(keyword == kNoToken ? brace : keyword);
    if (tokens_[name] == "prototype" && tokens_[name - 1] == ".") name -= 2;
    if (is_any(tokens_[name], {"exports", "module"})) name = kNoToken;
    int start = brace - 1;
    while (tokens_[start - 1] == "." && tokens_.is_word(start - 2)) start -= 2;
    const bool is_namespace = tokens_.is_word(brace - 1) && tokens_[start - 1] == "namespace";
    if (is_namespace || keyword != kNoToken || name != kNoToken) {
      sketch_.owners.push_back({tokens_.span(brace, tokens_.partner(brace)),
                                is_namespace ? tokens_.span(start, brace - 1) : tokens_.span(name, name),
                                is_namespace});
    }
    levels_.push_back({tokens_.partner(brace), keyword == kNoToken ? Holds::kBraces : Holds::kMembers});
  }

  bool read_method(int name) {
    const Holds holds = levels_.back().holds;
    if (holds != Holds::kMembers && holds != Holds::kBraces) return false;
    if (!tokens_.is_word(name) && !tokens_.is_literal(name) && !tokens_.opens(name, "[")) return false;
    const int signature = tokens_.after(name) + (tokens_[tokens_.after(name)] == "?" ? 1 : 0);
    const int first_of_name = tokens_[name - 1] == "#" ? name - 1 : name;
    int first = first_of_name;
    while (first_of_name - first < kMostModifiers && is_member_modifier(tokens_[first - 1])) --first;
    const bool is_keyword = is_any(tokens_[name], {"if", "for", "while", "switch", "with", "function", "await"});
    const bool starts_member = holds == Holds::kMembers
                                   ? tokens_.starts_line(first) || is_any(tokens_[first - 1], {"{", "}", ";", ")"}) ||
                                         tokens_[first - 2] == "@"
                                   : tokens_[first - 1] == "," || (tokens_[first - 1] == "{" && !is_keyword);
    if (!starts_member || (tokens_[name] == "function" && holds != Holds::kMembers)) return false;
    const int body = after_signature(tokens_, signature);
    if (tokens_[body] != "{") return false;
    add(first, tokens_.span(first_of_name, tokens_.after(name) - 1), first, body, body);
    return true;
  }

  bool read_function(int keyword) {
    if (tokens_[keyword] != "function") return false;
    const int name = keyword + (tokens_[keyword + 1] == "*" ? 2 : 1);
    const int body = after_signature(tokens_, tokens_.is_word(name) ? name + 1 : name);
    const int first = tokens_[keyword - 1] == "async" ? keyword - 1 : keyword;
    if (tokens_[body] == "{") {
      add_value(first, tokens_.is_word(name) ? name : kNoToken, body, body);
    } else {
      levels_.back().signature_end = body;  // of an overload
    }
    return true;
  }

  void read_arrow(int index) {
    const bool is_call = !tokens_.is_word(index) && ends_operand(tokens_, index - 1) && !tokens_.starts_line(index);
    if (is_call) return;
    const int arrow = tokens_.is_word(index) ? index + 1 : after_signature(tokens_, index);
    if (tokens_[arrow] != "=>") return;
    const bool gives_type = is_any(tokens_[arrow + 1], {"void", "mixed"}) && !tokens_.is_word(arrow + 2) &&
                            !tokens_.is_literal(arrow + 2) && tokens_[arrow + 2] != "(";
    if (!gives_type) add_value(tokens_[index - 1] == "async" ? index - 1 : index, kNoToken, arrow, arrow + 1);
  }

  /// The name that the value at `first` is assigned to, or its key; or kNoToken.
  int receiver_of(int first) const {
    const Level& level = levels_.back();
    int name = first - 2;
    if (tokens_[first - 1] == ":") {
      const bool is_key = level.holds == Holds::kBraces && is_any(tokens_[tokens_.before(first - 1) - 1], {"{", ","});
      return is_key ? tokens_.before(first - 1) : kNoToken;
    }
    if (level.type_end == first - 1) name = level.typed;
    return tokens_[first - 1] == "=" && tokens_.is_word(name) && level.holds != Holds::kParameters ? name : kNoToken;
  }

  /// Adds a function that may take its name, its owner and its comment from what it is assigned to.
  void add_value(int first, int own_name, int signature_end, int body) {
    const int receiver = receiver_of(first);
    const int name = own_name == kNoToken ? receiver : own_name;
    int declaration = receiver == kNoToken ? first : receiver;
    if (tokens_[declaration - 1] == "#") --declaration;
    const Span name_span =
        tokens_.span(name == receiver && name != kNoToken ? declaration : name, tokens_.after(name) - 1);
    int owner = tokens_[declaration - 1] == "." && receiver != kNoToken ? declaration - 2 : kNoToken;
    if (tokens_[owner] == "prototype") owner -= 2;
    while (tokens_[declaration - 1] == "." && tokens_.is_word(declaration - 2)) declaration -= 2;
    while (!tokens_.starts_line(declaration) &&
           (is_member_modifier(tokens_[declaration - 1]) ||
            is_any(tokens_[declaration - 1], {"const", "let", "var", "export", "default"}))) {
      --declaration;
    }
    if (add(first, name_span, declaration, signature_end, body) && tokens_.is_word(owner) &&
        !is_any(tokens_[owner], {"this", "exports", "module"})) {
      sketch_.functions.back().qualifiers.push_back(tokens_.span(owner, owner));
    }
  }

  bool add(int first, Span name, int declaration, int signature_end, int body) {
    levels_.back().signature_end = signature_end;
    const int last = tokens_[body] == "{" ? tokens_.partner(body) : after_expression(tokens_, body, steps_) - 1;
    if (last < body) {
      sketch_.unclosed.push_back(tokens_.span(first, first).start);
      return false;
    }
    FunctionSketch& function = sketch_.functions.emplace_back();
    function.code = tokens_.span(first, std::min(last, tokens_.size() - 1));
    function.name = name;
    for (int start = decorator_before(declaration); start != kNoToken; start = decorator_before(declaration)) {
      function.decorators.push_back(tokens_.span(start, declaration - 1));
      declaration = start;
    }
    std::ranges::reverse(function.decorators);
    function.declaration = tokens_.span(declaration, declaration).start;
    return true;
  }

  /// The `@` of the decorator that ends before `index`, or kNoToken.
  int decorator_before(int index) const {
    int word = tokens_[index - 1] == ")" ? tokens_.before(index) - 1 : index - 1;
    while (tokens_[word - 1] == "." && tokens_.is_word(word - 2)) word -= 2;
    return tokens_.is_word(word) && tokens_[word - 1] == "@" ? word - 1 : kNoToken;
  }

  static constexpr int kMostModifiers = 6;
  static constexpr int kStepsForEachToken = 32;

  const Tokens& tokens_;
  int64_t steps_;
  Sketch sketch_;
  std::vector<Level> levels_;
};

}  // namespace

Sketch javascript(const Tokens& tokens) { return ScriptScan(tokens).run(); }

}  // namespace cognate::syntax::scans
