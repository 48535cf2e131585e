#pragma once

// Compares prose by its words, since data sets change the case, markup, punctuation and line breaks of a description.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/outline/sketch.h"

namespace cognate::syntax {

class Wording {
 public:
  explicit Wording(std::string_view description);

  /// Whether `prose` holds the description or nearly all of it.
  bool is_in(std::string_view prose) const;
  /// Whether all of `prose` is a sentence or more of the description.
  bool includes(std::string_view prose) const;
  /// Where it stands word for word.
  std::optional<Span> find_in(std::string_view prose) const;

 private:
  std::string text_;
  /// Its words, with escapes as they are written and as they are meant.
  std::vector<std::string> written_;
  std::vector<std::string> meant_;
};

}  // namespace cognate::syntax
