#pragma once

#include <functional>
#include <string>
#include <unordered_set>
#include <vector>

#include "augment/program.h"

namespace cognate::augment {

/// A variant in the making: the program's tokens, whose text and spacing transforms edit in place.
class Draft {
 public:
  struct Piece {
    std::string gap;       // the white space before the token
    std::string inserted;  // new code between the gap and the token
    std::string text;      // empty once removed
  };

  explicit Draft(const Program& source);

  /// Calls `suggest` until it gives a name that is legal and that neither the program nor this draft has used.
  std::string fresh_name(const std::function<std::string()>& suggest);
  /// Whether the variable may be renamed and has not been.
  bool can_rename(size_t binding) const;
  void rename(size_t binding, const std::string& name);

  std::string render() const;

  const Program& program;
  /// One for each of `program.tokens`, and a last one without text that holds the white space at the end.
  std::vector<Piece> pieces;

 private:
  std::vector<bool> renamed_;
  std::unordered_set<std::string> new_names_;
};

bool has_line_break(std::string_view text);

}  // namespace cognate::augment
