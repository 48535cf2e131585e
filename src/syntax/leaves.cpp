#include "syntax/leaves.h"

#include "syntax/parser.h"
#include "syntax/tree.h"

namespace cognate::syntax {
namespace {

Leaf::Kind kind_of_leaf(std::string_view type) {
  if (type.ends_with("comment")) return Leaf::kRemark;
  const bool is_literal = is_any(type, {"string_literal", "character_literal", "char_literal", "string",
                                        "template_string", "interpreted_string_literal", "rune_literal"});
  return is_literal ? Leaf::kLiteral : Leaf::kOther;
}

}  // namespace

std::optional<std::vector<Leaf>> leaves_of(const std::string& source, const Language& language) {
  if (source.size() > kMaxSourceBytes) return std::nullopt;
  ParseProgress progress = ParseProgress::for_source(source.size());
  progress.most_reports_in_error = ParseProgress::kReportsToPassOverErrors;
  const TreeHandle parsed = run_parser(source, language, progress);
  if (!parsed) return std::nullopt;
  std::vector<Leaf> leaves;
  for (Cursor cursor(ts_tree_root_node(parsed.get()));;) {
    const TSNode node = ts_tree_cursor_current_node(cursor.get());
    const Leaf::Kind kind = ts_node_is_named(node) ? kind_of_leaf(ts_node_type(node)) : Leaf::kOther;
    if (kind == Leaf::kOther && ts_tree_cursor_goto_first_child(cursor.get())) continue;
    const uint32_t start = ts_node_start_byte(node);
    leaves.push_back({std::string_view(source).substr(start, ts_node_end_byte(node) - start), kind});
    while (!ts_tree_cursor_goto_next_sibling(cursor.get())) {
      if (!ts_tree_cursor_goto_parent(cursor.get())) return leaves;
    }
  }
}

}  // namespace cognate::syntax
