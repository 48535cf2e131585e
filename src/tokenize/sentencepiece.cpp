#include <sentencepiece_processor.h>

#include <algorithm>
#include <random>

#include "base/error.h"
#include "base/text.h"
#include "tokenize/names_alike.h"
#include "tokenize/split_names.h"
#include "tokenize/splitter.h"
#include "tokenize/unigram_json.h"

// The library exports this thread's generator but does not declare it. SetRandomGeneratorSeed takes effect only once
// for each thread, so seeding the generator itself is the one way to replay a sample.
namespace sentencepiece::random {
std::mt19937* GetRandomGenerator();  // NOLINT(readability-identifier-naming)
}

namespace cognate::tokenize {
namespace {

constexpr std::string_view kSpaceMark = "\u2581";

/// Each newline becomes " [EOL]", then each run of spaces and tabs becomes one space.
std::string normalize_as_contracode(std::string_view text) {
  std::string normal;
  for (const char letter : text) {
    const bool blank = letter == ' ' || letter == '\t' || letter == '\n';
    if (blank && !normal.ends_with(' ')) normal += ' ';
    if (letter == '\n') normal += "[EOL]";
    if (!blank) normal += letter;
  }
  return normal;
}

/// How much of `text` SentencePiece keeps as it is. It replaces bytes that are not UTF-8, and reads its own mark for a
/// space as a space.
size_t safe_prefix(std::string_view text) {
  size_t at = 0;
  while (const size_t length = utf8_character_length(text.substr(at))) {
    if (length == kSpaceMark.size() && text.substr(at, length) == kSpaceMark) break;
    at += length;
  }
  return at;
}

class SentencePiece final : public Splitter {
 public:
  SentencePiece(std::string model, const std::string& source) {
    serialized = std::move(model);
    sentencepiece::SetMinLogLevel(3);
    if (!load()) {
      throw InputError("{} is not a SentencePiece model or a tokenizer.json; make one with `cognate tokenizer`",
                       printable(source));
    }
    if (processor_.bos_id() < 0 || processor_.eos_id() < 0) {
      throw InputError("{} has no <s> and </s> pieces, which encoders need; make a model with `cognate tokenizer`",
                       printable(source));
    }
    kind = "sentencepiece";
    normalization = find("[EOL]") >= 0 ? "contracode" : "none";
    if (const int32_t id = find(kNamesAlikePiece); id >= 0 && processor_.IsControl(id)) normalization = kNamesAlike;
    if (normalizer_name(serialized) == kSplitNames) normalization = kSplitNames;
    roles = {{processor_.bos_id()},
             {processor_.eos_id()},
             processor_.pad_id(),
             processor_.unk_id(),
             find("<mask>") >= 0 ? find("<mask>") : find("[MASK]")};
    for (int id = 0; id < processor_.GetPieceSize(); ++id) {
      pieces.push_back(processor_.IdToPiece(id));
      special.push_back(processor_.IsControl(id) || processor_.IsUnknown(id) || id == roles.mask);
      longest_piece_ = std::max(longest_piece_, pieces.back().size());
    }
    if (processor_.IsByte(processor_.PieceToId("<0x00>"))) {
      for (int byte = 0; byte < 256; ++byte) byte_ids_.push_back(processor_.PieceToId(fmt::format("<0x{:02X}>", byte)));
    }
  }

  void split(std::string_view text, Pieces& into) const override {
    std::string normalized;
    if (normalization == "contracode") text = normalized = normalize_as_contracode(text);
    if (normalization == kNamesAlike) text = normalized = make_names_alike(text);
    if (normalization == kSplitNames) text = normalized = split_names(text);
    text = into.within_reach(text, longest_piece_);
    while (!text.empty()) {
      const size_t safe = byte_ids_.empty() ? text.size() : safe_prefix(text);
      append_pieces(text.substr(0, safe), into);
      if (safe == text.size()) break;
      into.ids.push_back(byte_ids_[static_cast<uint8_t>(text[safe])]);
      text.remove_prefix(safe + 1);
    }
  }

  void append_text(int32_t id, std::string& text) const override {
    if (processor_.IsControl(id)) return;
    if (processor_.IsByte(id)) {
      text += static_cast<char>(std::ranges::find(byte_ids_, id) - byte_ids_.begin());
      return;
    }
    std::string piece = pieces[id];
    for (size_t at = piece.find(kSpaceMark); at != std::string::npos; at = piece.find(kSpaceMark, at)) {
      piece.replace(at, kSpaceMark.size(), " ");
    }
    text += piece;
  }

  std::string to_json() const override { return unigram_json(*this); }

 private:
  bool load() try {
    return processor_.LoadFromSerializedProto(serialized).ok();
  } catch (const std::exception&) {  // from its trie, for some damaged pieces
    return false;
  }

  int32_t find(const char* piece) const {
    const int id = processor_.PieceToId(piece);
    return processor_.IsUnknown(id) ? -1 : id;
  }

  void append_pieces(std::string_view text, Pieces& into) const {
    if (text.empty()) return;
    std::vector<int> ids;
    if (into.alpha > 0) sentencepiece::random::GetRandomGenerator()->seed(static_cast<uint32_t>(into.random.next()));
    const auto status = into.alpha > 0 ? processor_.SampleEncode(text, -1, static_cast<float>(into.alpha), &ids)
                                       : processor_.Encode(text, &ids);
    if (!status.ok()) {
      throw InputError("the tokenizer failed: {}; if its model type cannot sample, set data.subword_alpha to 0",
                       status.ToString());
    }
    into.ids.insert(into.ids.end(), ids.begin(), ids.end());
  }

  sentencepiece::SentencePieceProcessor processor_;
  std::vector<int32_t> byte_ids_;  // empty if the model has no pieces for single bytes
  size_t longest_piece_ = 0;
};

}  // namespace

std::shared_ptr<const Splitter> read_sentencepiece(std::string serialized, const std::string& source) {
  return std::make_shared<SentencePiece>(std::move(serialized), source);
}

}  // namespace cognate::tokenize
