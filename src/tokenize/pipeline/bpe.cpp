#include <algorithm>
#include <array>
#include <queue>
#include <unordered_map>

#include "tokenize/pipeline/steps.h"
#include "tokenize/unicode.h"

namespace cognate::tokenize {
namespace {

/// The character that stands for each byte in a vocabulary: itself if it is visible, else the next from U+0100.
constexpr std::array<char32_t, 256> kByteLetters = [] {
  std::array<char32_t, 256> letters{};
  char32_t spare = 0x100;
  for (char32_t byte = 0; byte < 256; ++byte) {
    const bool visible = (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte != 0xad);
    letters[byte] = visible ? byte : spare++;
  }
  return letters;
}();

class ByteLevelBpe final : public WordModel {
 public:
  ByteLevelBpe(const SortedJson& model, const Vocabulary& vocabulary) : longest_piece_(vocabulary.longest_piece()) {
    for (const char* key : {"continuing_subword_prefix", "end_of_word_suffix"}) {
      if (!value_or<std::string>(model, key, "").empty()) throw Unsupported(fmt::format("BPE with {}", key));
    }
    for (const char* key : {"byte_fallback", "fuse_unk"}) {
      if (value_or(model, key, false)) throw Unsupported(fmt::format("BPE with {}", key));
    }
    if (value_or(model, "dropout", 0.0) != 0) throw Unsupported("BPE with dropout");
    const int32_t missing = vocabulary.find(value_or<std::string>(model, "unk_token", "")).value_or(kGone);
    for (size_t byte = 0; byte < 256; ++byte)
      byte_ids_[byte] = vocabulary.find(unicode::encode({&kByteLetters[byte], 1})).value_or(missing);
    read_merges(model.at("merges"), vocabulary);
    if (value_or(model, "ignore_merges", false)) whole_words_ = &vocabulary;
  }

  /// Makes the earliest-learnt merge that is possible, the leftmost of equals, until none is.
  void split(std::string_view word, Pieces& into) const override {
    if (into.alpha == 0 && take_whole(word, into)) return;
    std::vector<Symbol> symbols;
    for (const char byte : into.within_reach(word, longest_piece_)) {
      const auto at = static_cast<int32_t>(symbols.size());
      if (const int32_t id = byte_ids_[static_cast<uint8_t>(byte)]; id != kGone)
        symbols.push_back({id, at - 1, at + 1});
    }
    const auto count = static_cast<int32_t>(symbols.size());
    const auto merge_at = [&](int32_t at) -> const Merge* {
      if (at < 0 || symbols[at].id == kGone || symbols[at].next == count) return nullptr;
      const auto found = merges_.find(pair_key(symbols[at].id, symbols[symbols[at].next].id));
      return found == merges_.end() ? nullptr : &found->second;
    };
    using Candidate = std::pair<int32_t, int32_t>;  // rank, place
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
    const auto offer = [&](int32_t at) {
      if (const Merge* merge = merge_at(at)) candidates.emplace(merge->rank, at);
    };
    for (int32_t at = 0; at < count; ++at) offer(at);
    while (!candidates.empty()) {
      const auto [rank, at] = candidates.top();
      candidates.pop();
      const Merge* merge = merge_at(at);
      if (merge == nullptr || merge->rank != rank || (into.alpha > 0 && into.random.chance(into.alpha))) continue;
      Symbol& right = symbols[symbols[at].next];
      right.id = kGone;
      symbols[at].id = merge->id;
      symbols[at].next = right.next;
      if (right.next < count) symbols[right.next].previous = at;
      offer(symbols[at].previous);
      offer(at);
    }
    for (int32_t at = 0; at < count; at = symbols[at].next) into.ids.push_back(symbols[at].id);
  }

  void append_text(const std::string& piece, std::string& text) const override {
    for (const char32_t letter : unicode::decode(piece)) {
      const auto* found = std::ranges::find(kByteLetters, letter);
      text += found == kByteLetters.end() ? unicode::encode({&letter, 1})
                                          : std::string(1, static_cast<char>(found - kByteLetters.begin()));
    }
  }

 private:
  static constexpr int32_t kGone = -1;
  struct Symbol {
    int32_t id, previous, next;
  };
  struct Merge {
    int32_t rank, id;
  };

  static uint64_t pair_key(int32_t left, int32_t right) { return static_cast<uint64_t>(left) << 32 | right; }

  bool take_whole(std::string_view word, Pieces& into) const {
    if (whole_words_ == nullptr || word.size() > longest_piece_) return false;
    std::u32string letters;
    for (const char byte : word) letters += kByteLetters[static_cast<uint8_t>(byte)];
    const auto found = whole_words_->find(unicode::encode(letters));
    if (found) into.ids.push_back(*found);
    return found.has_value();
  }

  void read_merges(const SortedJson& merges, const Vocabulary& vocabulary) {
    int32_t rank = 0;
    for (const SortedJson& merge : merges) {
      std::array<std::string, 2> parts;
      if (merge.is_string()) {
        const auto& line = merge.get_ref<const std::string&>();
        const size_t space = std::min(line.find(' '), line.size());
        parts = {line.substr(0, space), line.substr(std::min(space + 1, line.size()))};
      } else {
        merge.get_to(parts);
      }
      const auto id_of = [&](const std::string& piece) {
        if (const auto found = vocabulary.find(piece)) return *found;
        throw Unsupported(fmt::format("merge {} with \"{}\", which is not in the vocabulary,", rank + 1, piece));
      };
      merges_[pair_key(id_of(parts[0]), id_of(parts[1]))] = {rank, id_of(parts[0] + parts[1])};
      ++rank;
    }
  }

  std::array<int32_t, 256> byte_ids_{};
  std::unordered_map<uint64_t, Merge> merges_;
  size_t longest_piece_;
  const Vocabulary* whole_words_ = nullptr;  // if a word that is a piece needs no merges
};

}  // namespace

std::unique_ptr<WordModel> read_bpe(const SortedJson& model, const Vocabulary& vocabulary) {
  return std::make_unique<ByteLevelBpe>(model, vocabulary);
}

}  // namespace cognate::tokenize
