#include "syntax/parser.h"

#include <algorithm>
#include <stdexcept>

namespace cognate::syntax {
namespace {

/// Recovering from errors is slow, and its result is of no use here. A short stretch of it is allowed, so that small
/// programs finish and show the exact place. Ambiguous code is slow too. The limits count the parser's operations, not
/// time.
bool should_give_up(TSParseState* state) {
  auto& progress = *static_cast<ParseProgress*>(state->payload);
  if (--progress.reports_left < 0) return true;
  if (!state->has_error) return false;
  if (progress.reports_in_error == 0) progress.first_error = state->current_byte_offset;
  return ++progress.reports_in_error > progress.most_reports_in_error;
}

const char* read_text(void* payload, uint32_t offset, TSPoint /*point*/, uint32_t* size) {
  const auto& text = *static_cast<const std::string_view*>(payload);
  offset = std::min<uint32_t>(offset, text.size());
  *size = text.size() - offset;
  return text.data() + offset;
}

}  // namespace

TreeHandle run_parser(std::string_view text, const Language& language, ParseProgress& progress) {
  thread_local const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(), ts_parser_delete);
  // This also forgets a parse that was given up.
  if (!ts_parser_set_language(parser.get(), language.grammar)) {
    throw std::runtime_error("the tree-sitter library is too old for the grammars; build with version 0.25 or newer");
  }
  const TSInput input{&text, read_text, TSInputEncodingUTF8, nullptr};
  return {ts_parser_parse_with_options(parser.get(), nullptr, input, {&progress, should_give_up}), ts_tree_delete};
}

}  // namespace cognate::syntax
