#pragma once

// tree-sitter's parser, with limits on its work.

#include <tree_sitter/api.h>

#include <memory>
#include <string_view>

#include "syntax/language.h"

namespace cognate::syntax {

using TreeHandle = std::unique_ptr<TSTree, decltype(&ts_tree_delete)>;

struct ParseProgress {
  static constexpr int kReportsToPassOverErrors = 500;

  /// The parser reports after every 100 operations, and ordinary code takes about one for each byte.
  static ParseProgress for_source(size_t bytes) {
    return {.reports_left = 2000 + static_cast<int64_t>(bytes) / 12, .most_reports_in_error = 20};
  }

  int64_t reports_left;
  int most_reports_in_error;
  int reports_in_error = 0;
  uint32_t first_error = 0;
};

/// Null if it gave up.
TreeHandle run_parser(std::string_view text, const Language& language, ParseProgress& progress);

class Cursor {
 public:
  explicit Cursor(TSNode root) : cursor_(ts_tree_cursor_new(root)) {}
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() { ts_tree_cursor_delete(&cursor_); }
  TSTreeCursor* get() { return &cursor_; }

 private:
  TSTreeCursor cursor_;
};

}  // namespace cognate::syntax
