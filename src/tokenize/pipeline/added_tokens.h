#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tokenize/splitter.h"

namespace cognate::tokenize {

struct AddedToken {
  std::string content;
  int32_t id;
  bool single_word;  // it does not match inside a word
  bool strip_left;   // it swallows the white space on that side
  bool strip_right;
};

/// Tokens that are found in a text before it is cut into words.
class AddedTokens {
 public:
  void add(AddedToken token);
  /// Gives the ids of the tokens in `text`, which is valid UTF-8, to `into`, and the text between them to `other`.
  void split(std::string_view text, Pieces& into, const std::function<void(std::string_view)>& other) const;

 private:
  const AddedToken* longest_at(std::string_view text) const;

  std::array<std::vector<AddedToken>, 256> by_first_byte_;
};

}  // namespace cognate::tokenize
