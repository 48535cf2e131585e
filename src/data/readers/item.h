#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <variant>

#include "data/store/record.h"

namespace cognate::data {

/// A row or a source file that should give a record, and does not.
struct Broken {
  int64_t line;
  std::string reason;
  std::string file{};  // if it is not the one being read
};

/// Rows, source files or functions that are not meant to give any.
struct Skipped {
  std::string noun;  // such as "minified file"
  int64_t count = 1;
  std::string fault{};  // "LINE: reason", if there is a place to look at
};

using Item = std::variant<Record, Broken, Skipped>;
using Items = std::deque<Item>;

}  // namespace cognate::data
