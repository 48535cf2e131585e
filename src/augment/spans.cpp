#include "augment/spans.h"

#include <algorithm>
#include <vector>

#include "augment/grammars.h"
#include "syntax/damage.h"
#include "syntax/tree.h"

namespace cognate::augment {
namespace {

// Of the program's bytes.
constexpr double kLeastShare = 0.25;
constexpr double kMostShare = 0.6;
constexpr int kTriesForSpan = 8;

/// Neighbouring parts of one text, in order.
using Parts = std::vector<std::string_view>;

std::string_view from_to(std::string_view first, std::string_view last) { return {first.begin(), last.end()}; }

/// From the part that holds `place`, it grows at either end for as long as it stays within `size`.
std::string_view grow_span(const Parts& parts, const char* place, size_t size) {
  auto first = std::ranges::find_if(parts, [&](std::string_view part) { return part.end() > place; });
  if (first == parts.end()) return "";
  auto last = first;
  while (last + 1 != parts.end() && from_to(*first, last[1]).size() <= size) ++last;
  while (first != parts.begin() && from_to(first[-1], *last).size() <= size) --first;
  return from_to(*first, *last);
}

/// The children of the smallest node around `place` that is larger than `size`.
Parts siblings_at(const syntax::Tree& tree, const char* place, size_t size) {
  Parts parts;
  for (syntax::NodeId node = 0; tree.first_child(node) != syntax::kNoNode;) {
    parts.clear();
    syntax::NodeId around = syntax::kNoNode;  // or the next, if `place` is in white space
    for (syntax::NodeId child = tree.first_child(node); child != syntax::kNoNode; child = tree.next_sibling(child)) {
      const std::string_view text = tree.text(child);
      if (around == syntax::kNoNode && place < text.end()) around = child;
      if (tree[child].start >= tree.source_start() && tree[child].end <= tree.source_end()) parts.push_back(text);
    }
    node = tree.text(around).size() > size ? around : syntax::kNoNode;
  }
  return parts;
}

Parts lines_in(std::string_view code) {
  Parts lines;
  for (; !code.empty(); code.remove_prefix(lines.back().size()))
    lines.push_back(code.substr(0, std::min(code.find('\n'), code.size() - 1) + 1));
  return lines;
}

/// The longest of a few tries that is not `other`, or else all of `code`.
std::string_view cut_span(std::string_view code, const syntax::Tree* tree, std::string_view other, Random& random) {
  const double share = kLeastShare + (kMostShare - kLeastShare) * random.uniform();
  const auto size = static_cast<size_t>(share * static_cast<double>(code.size()));
  std::string_view best;
  for (int tries = 0; tries < kTriesForSpan && best.size() <= size / 2 && !code.empty(); ++tries) {
    const char* place = &code[random.below(code.size())];
    const Parts parts = tree != nullptr ? siblings_at(*tree, place, size) : lines_in(code);
    const std::string_view span = grow_span(parts, place, size);
    if (span.size() > best.size() && span != other) best = span;
  }
  return best.empty() ? code : best;
}

}  // namespace

std::array<std::string, 2> cut_two_spans(std::string_view code, std::string_view language, Random random) {
  std::variant<syntax::Tree, syntax::ParseFailure> parsed = syntax::ParseFailure{};
  if (has_grammar(language, Grammars::kAll)) parsed = syntax::parse_leniently(code, syntax::language_named(language));
  const syntax::Tree* tree = std::get_if<syntax::Tree>(&parsed);
  if (tree != nullptr) code = tree->text().substr(tree->source_start(), tree->source_end() - tree->source_start());
  const std::string_view first = cut_span(code, tree, "", random);
  return {std::string(first), std::string(cut_span(code, tree, first, random))};
}

}  // namespace cognate::augment
