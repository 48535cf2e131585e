#include "syntax/outline/recovery.h"

#include <unordered_set>
#include <utility>

#include "syntax/outline/swallowed.h"
#include "syntax/scans/scan.h"

namespace cognate::syntax {
namespace {

/// A macro can make a class or a function look like something else that parses.
void add_misread(Sketch scanned, Sketch& parsed) {
  std::unordered_set<uint32_t> ends;
  for (const FunctionSketch& function : parsed.functions) ends.insert(function.code.end);
  for (FunctionSketch& function : scanned.functions) {
    if (!ends.contains(function.code.end)) parsed.functions.push_back(std::move(function));
  }
  parsed.owners = std::move(scanned.owners);
}

}  // namespace

std::variant<Sketch, ParseFailure> sketch_file(std::string_view source, const Language& language) {
  auto parsed = Tree::parse_file(source, language);
  if (const auto* failure = std::get_if<ParseFailure>(&parsed); failure != nullptr && !failure->past_limit) {
    if (language.lexis != Lexis::kUnknown) return scan(source, language.lexis);
    parsed = Tree::parse_with_errors(source, language);
  }
  if (auto* failure = std::get_if<ParseFailure>(&parsed)) return std::move(*failure);
  const Tree& tree = std::get<Tree>(parsed);
  Sketch sketch = sketch_of(tree);
  if (tree.has(0, kDamaged)) add_swallowed(tree, sketch);
  if (language.lexis == Lexis::kC) add_misread(scan(source, language.lexis), sketch);
  return sketch;
}

}  // namespace cognate::syntax
