#include <algorithm>

#include "tokenize/pipeline/steps.h"

namespace cognate::tokenize {
namespace {

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

class WordPiece final : public WordModel {
 public:
  WordPiece(const SortedJson& model, const Vocabulary& vocabulary)
      : vocabulary_(vocabulary),
        prefix_(value_or<std::string>(model, "continuing_subword_prefix", "##")),
        longest_word_(value_or<int64_t>(model, "max_input_chars_per_word", 100)) {
    const auto unknown = vocabulary.find(model.at("unk_token").get<std::string>());
    if (!unknown) throw Unsupported("WordPiece whose unknown token is not in the vocabulary");
    unknown_ = *unknown;
  }

  /// Takes the longest piece that fits, again and again. If none does, the whole word is unknown.
  void split(std::string_view word, Pieces& into) const override {
    const size_t before = into.ids.size();
    bool known = std::ranges::count_if(word, starts_character) <= longest_word_;
    for (size_t at = 0; known && at < word.size();) {
      const size_t length = take_piece(word.substr(at), at == 0 ? "" : prefix_, into);
      known = length > 0;
      at += length;
    }
    if (known) return;
    into.ids.resize(before);
    into.ids.push_back(unknown_);
  }

  void append_text(const std::string& piece, std::string& text) const override {
    const bool continues = piece.starts_with(prefix_);
    if (!continues && !text.empty()) text += ' ';
    text.append(piece, continues ? prefix_.size() : 0);
  }

 private:
  /// How many bytes it took. Sampling passes over matches, but takes the shortest sooner than none.
  size_t take_piece(std::string_view rest, const std::string& prefix, Pieces& into) const {
    size_t taken = 0;
    int32_t id = 0;
    std::string piece = prefix + std::string(rest.substr(0, vocabulary_.longest_piece()));
    for (size_t length = piece.size() - prefix.size(); length > 0; --length, piece.pop_back()) {
      if (length < rest.size() && !starts_character(rest[length])) continue;
      const auto found = vocabulary_.find(piece);
      if (!found) continue;
      taken = length;
      id = *found;
      if (into.alpha == 0 || !into.random.chance(into.alpha)) break;
    }
    if (taken > 0) into.ids.push_back(id);
    return taken;
  }

  const Vocabulary& vocabulary_;
  std::string prefix_;
  int64_t longest_word_;
  int32_t unknown_;
};

}  // namespace

std::unique_ptr<WordModel> read_word_piece(const SortedJson& model, const Vocabulary& vocabulary) {
  return std::make_unique<WordPiece>(model, vocabulary);
}

}  // namespace cognate::tokenize
