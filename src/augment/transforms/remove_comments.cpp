#include "augment/transforms.h"

namespace cognate::augment {

bool remove_comments(Draft& draft, Random& /*random*/) {
  const Program& program = draft.program;
  bool changed = false;
  for (size_t i = 0; i < program.tokens.size(); ++i) {
    if (!program.tree.has(program.tokens[i].node, syntax::kComment) || program.tokens[i].verbatim) continue;
    Draft::Piece& comment = draft.pieces[i];
    std::string& next_gap = draft.pieces[i + 1].gap;
    // A line break can end a statement, even from inside a comment, so one must remain wherever there was one.
    if (has_line_break(comment.gap) && !has_line_break(next_gap)) next_gap = comment.gap;
    if (has_line_break(comment.text) && !has_line_break(next_gap)) next_gap = "\n";
    if (next_gap.empty()) next_gap = " ";
    comment = {};
    changed = true;
  }
  return changed;
}

}  // namespace cognate::augment
