#include "syntax/comment_runs.h"

#include <algorithm>

#include "base/text.h"
#include "syntax/outline/doc_text.h"
#include "syntax/scans/lexer.h"

namespace cognate::syntax {

std::vector<CommentRun> join_comment_runs(std::string& text, const Language& language) {
  const std::string_view marker = language.joined_comment;
  if (marker.empty() || std::ranges::count(text, marker[0]) < static_cast<ptrdiff_t>(kShortestJoinedRun)) return {};
  const std::vector<Span> comments = lex(text, language.lexis).comments;
  const auto follows = [&](size_t index) {
    return is_blank(Span{comments[index - 1].end, comments[index].start}.in(text));
  };
  std::vector<CommentRun> runs;
  for (size_t first = 0, end = 0; first < comments.size(); first = end) {
    for (end = first + 1; end < comments.size() && follows(end);) ++end;
    // Code may stand on the first line and on the last.
    size_t last = end - 1;
    while (first < last && !is_first_on_line(text, comments[first].start)) ++first;
    while (last > first && text[comments[last].end] != '\n' && text[comments[last].end] != '\r') --last;
    if (last - first + 1 >= kShortestJoinedRun) runs.emplace_back(&comments[first], &comments[last] + 1);
  }
  for (const CommentRun& run : runs) {
    std::fill(text.begin() + run.front().start, text.begin() + run.back().end, ' ');
    text.replace(run.front().start, marker.size(), marker);
  }
  return runs;
}

}  // namespace cognate::syntax
