#pragma once

#include <functional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "augment/program.h"
#include "base/random.h"

namespace cognate::augment {

/// A variant in the making: the program's tokens, whose text and spacing transforms edit in place.
class Draft {
 public:
  struct Piece {
    std::string gap;       // the white space before the token
    std::string inserted;  // new code between the gap and the token
    std::string text;      // empty once removed
  };

  /// Takes how many of its names were refused so far.
  using Suggest = std::function<std::string(int refused)>;

  Draft(const Program& source, std::span<const std::string> borrowable);

  /// Calls `suggest` until it gives a name that is legal and that neither the program nor this draft has used.
  std::string fresh_name(const Suggest& suggest);
  /// Whether the variable may be renamed and has not been.
  bool can_rename(size_t binding) const;
  void rename(size_t binding, const std::string& name);
  /// Renames about four in five of the variables that can be, and at least one. False if there is none.
  bool rename_most(Random& random, const Suggest& suggest);

  std::string render() const;

  const Program& program;
  /// Names of variables in other programs.
  std::span<const std::string> other_names;
  /// One for each of `program.tokens`, and a last one without text that holds the white space at the end.
  std::vector<Piece> pieces;

 private:
  std::vector<bool> renamed_;
  std::unordered_set<std::string> new_names_;
};

bool has_line_break(std::string_view text);

}  // namespace cognate::augment
