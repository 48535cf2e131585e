#include <utility>

#include "syntax/scans/scan.h"

namespace cognate::syntax::scans {
namespace {

class PythonScan {
 public:
  explicit PythonScan(const Tokens& tokens) : tokens_(tokens) {}

  Sketch run() && {
    for (int line = 0, end = 0; line < tokens_.size(); line = end) {
      for (end = tokens_.after(line); !tokens_.starts_line(end);) end = tokens_.after(end);
      while (!open_.empty() && tokens_.indent(open_.back().first) >= tokens_.indent(line)) close(line);
      if (tokens_[line] == "@") {
        decorators_.push_back(tokens_.span(line, end - 1));
      } else {
        read_line(line, end);
        decorators_.clear();
      }
    }
    while (!open_.empty()) close(tokens_.size());
    return std::move(sketch_);
  }

 private:
  struct Definition {
    int first;
    int name;
    int body;  // kNoToken for a class
    std::vector<Span> decorators;
  };

  void read_line(int line, int end) {
    const int name = line + (tokens_[line] == "async" ? 2 : 1);
    if (name >= end || !tokens_.is_word(name)) return;
    if (tokens_[name - 1] == "class") open_.push_back({line, name, kNoToken, {}});
    if (tokens_[name - 1] != "def" || !is_any(tokens_[name + 1], {"(", "["})) return;
    int colon = name;
    while (colon < end && tokens_[colon] != ":") colon = tokens_.after(colon);
    open_.push_back({line, name, std::min(colon + 1, end), std::move(decorators_)});
  }

  /// Ends the innermost definition before the token `end`.
  void close(int end) {
    Definition last = std::move(open_.back());
    open_.pop_back();
    const Span extent = tokens_.span(last.first, end - 1);
    const Span name = tokens_.span(last.name, last.name);
    if (last.body == kNoToken) {
      sketch_.owners.push_back({extent, name});
    } else if (last.body >= end) {
      sketch_.unclosed.push_back(extent.start);
    } else {
      const uint32_t start = last.decorators.empty() ? extent.start : last.decorators.front().start;
      sketch_.functions.push_back({extent, name, start, std::move(last.decorators), docstring_at(last.body), {}});
    }
  }

  Span docstring_at(int first) const {
    const auto is_string = [&](int index) {
      return tokens_.is_literal(index) && (tokens_[index].ends_with('"') || tokens_[index].ends_with('\'')) &&
             std::string_view("\"'rRuU").find(tokens_[index][0]) != std::string_view::npos;
    };
    int end = first;
    while (is_string(end) && (end == first || !tokens_.starts_line(end))) ++end;
    return tokens_.starts_line(end) || tokens_[end] == ";" ? tokens_.span(first, end - 1) : Span{};
  }

  const Tokens& tokens_;
  Sketch sketch_;
  std::vector<Definition> open_;
  std::vector<Span> decorators_;
};

}  // namespace

Sketch python(const Tokens& tokens) { return PythonScan(tokens).run(); }

}  // namespace cognate::syntax::scans
