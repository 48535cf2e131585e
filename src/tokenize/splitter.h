#pragma once

// What each family of tokenizers supplies.

#include <utility>

#include "tokenize/tokenizer.h"

namespace cognate::tokenize {

/// The ids of one text as they are made.
struct Pieces {
  std::vector<int32_t> ids;
  size_t room;  // work may stop once there are more ids than this
  double alpha;
  Random random;
  std::string_view language{};
  bool cut = false;  // some text was passed over

  bool full() const { return ids.size() > room; }
  /// Text beyond this many bytes cannot reach the kept pieces, so a huge input costs no more than a long one.
  std::string_view within_reach(std::string_view text, size_t longest_piece) {
    const size_t reach = (room + 18) * longest_piece;
    cut |= text.size() > reach;
    return text.substr(0, reach);
  }
};

class Splitter {
 public:
  virtual ~Splitter() = default;

  virtual void split(std::string_view text, Pieces& into) const = 0;
  /// Adds the text that an id stands for.
  virtual void append_text(int32_t id, std::string& text) const = 0;
  /// What is left to do once the text of all ids is there.
  virtual std::string lay_out(std::string text, std::string_view /*language*/) const { return text; }
  /// As a tokenizer.json, or empty.
  virtual std::string to_json() const = 0;

  std::string_view kind;
  std::string_view normalization;
  std::string serialized;
  std::vector<std::string> pieces;  // by id
  std::vector<bool> special;        // by id
  Roles roles;
};

std::shared_ptr<const Splitter> read_sentencepiece(std::string serialized, const std::string& source);
std::shared_ptr<const Splitter> read_tokenizer_json(std::string_view text, const std::string& source);

}  // namespace cognate::tokenize
