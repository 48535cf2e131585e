#include "syntax/outline/outline.h"

#include <algorithm>

#include "syntax/functions.h"
#include "syntax/outline/doc_text.h"
#include "syntax/outline/recovery.h"

namespace cognate::syntax {
namespace {

/// The owners and functions around a place that moves through the text.
class Surroundings {
 public:
  Surroundings(std::string_view source, std::vector<OwnerSketch> owners) : source_(source), owners_(std::move(owners)) {
    std::ranges::stable_sort(owners_, {}, [](const OwnerSketch& owner) { return owner.extent.start; });
  }

  /// Functions are entered in source order. Returns how many others are around this one.
  int enter(const FunctionSketch& function) {
    for (; next_ < owners_.size() && owners_[next_].extent.start < function.code.start; ++next_) {
      const OwnerSketch& owner = owners_[next_];
      push(owner.extent, owner.name, owner.is_namespace ? Role::kNamespace : Role::kClass);
    }
    for (const Span& qualifier : function.qualifiers) push(function.code, qualifier, Role::kClass);
    push(function.code, function.name, Role::kFunction);
    return open_.back().functions - 1;
  }

  std::string qualified_name(const Language& language) const {
    constexpr size_t kMostParts = 32;
    constexpr size_t kLongestPart = 256;
    std::string name;
    std::string_view separator;
    for (const Open& open : std::span(open_).last(std::min(open_.size(), kMostParts))) {
      if (open.name.empty()) continue;
      name.append(separator).append(open.name.substr(0, kLongestPart));
      const bool apart = open.role == Role::kNamespace && !language.namespace_separator.empty();
      separator = apart ? language.namespace_separator : language.separator;
    }
    return name;
  }

  std::string_view owner() const {
    return open_.size() > 1 && open_.end()[-2].role == Role::kClass ? open_.end()[-2].name : "";
  }

 private:
  enum class Role : uint8_t { kNamespace, kClass, kFunction };
  struct Open {
    uint32_t end;
    std::string_view name;
    Role role;
    int functions;  // among this and those around it
  };

  void push(Span extent, Span name, Role role) {
    while (!open_.empty() && open_.back().end <= extent.start) open_.pop_back();
    const int around = open_.empty() ? 0 : open_.back().functions;
    open_.push_back({extent.end, name.in(source_), role, around + (role == Role::kFunction ? 1 : 0)});
  }

  std::string_view source_;
  std::vector<OwnerSketch> owners_;
  size_t next_ = 0;
  std::vector<Open> open_;
};

/// Adds the doc, the header and the decorators.
void describe(std::string_view source, std::span<const Span> comments, const FunctionSketch& sketch,
              OutlinedFunction& function) {
  uint32_t start = sketch.decorators.empty() ? sketch.code.start : sketch.decorators.front().start;
  // A comment may also stand after the decorators, or after `template <>`.
  for (const uint32_t place : {sketch.declaration, sketch.code.start}) {
    const std::span<const Span> above = comments_before(source, comments, place);
    function.doc = comment_text(source, above);
    if (function.doc.empty()) continue;
    start = std::min(start, above.front().start);
    break;
  }
  if (!sketch.docstring.empty()) function.doc = docstring_text(sketch.docstring.in(source));
  if (start < sketch.code.start) function.header = Span{start, sketch.code.start}.in(source);
  for (const Span& decorator : sketch.decorators) function.decorators.emplace_back(decorator.in(source));
}

Outline outline_of(std::string_view source, const Language& language, Sketch sketch) {
  Outline result;
  if (!sketch.unclosed.empty()) result.left_out["unclosed function"] = std::ssize(sketch.unclosed);
  std::ranges::stable_sort(sketch.functions, {}, [](const FunctionSketch& one) { return one.code.start; });
  Surroundings surroundings(source, std::move(sketch.owners));
  int line = 1;
  uint32_t counted = 0;
  for (const FunctionSketch& found : sketch.functions) {
    const int depth = surroundings.enter(found);
    const std::string_view code = found.code.in(source);
    if (depth >= kMaxFunctionNesting) {
      ++result.left_out["deeply nested function"];
    } else if (depth > 0 && found.name.empty() && code.find('\n') == std::string_view::npos) {
      ++result.left_out["one-line callback"];
    } else {
      line += static_cast<int>(std::ranges::count(Span{counted, found.code.start}.in(source), '\n'));
      counted = found.code.start;
      OutlinedFunction& function = result.functions.emplace_back();
      function.code = code;
      function.name = found.name.in(source);
      function.line = line;
      if (!found.name.empty()) function.qualified_name = surroundings.qualified_name(language);
      function.owner = surroundings.owner();
      describe(source, sketch.comments, found, function);
    }
  }
  return result;
}

}  // namespace

std::variant<Outline, ParseFailure> outline(std::string_view source, const Language& language) {
  auto sketch = sketch_file(source, language);
  if (auto* failure = std::get_if<ParseFailure>(&sketch)) return std::move(*failure);
  return outline_of(source, language, std::move(std::get<Sketch>(sketch)));
}

}  // namespace cognate::syntax
