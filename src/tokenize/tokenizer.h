#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/random.h"

namespace cognate::tokenize {

struct Encoded {
  std::vector<int32_t> ids;
  bool truncated = false;
};

/// The ids that have a role; -1 for a role that the tokenizer lacks.
struct Roles {
  std::vector<int32_t> before;  // every text starts with these, such as `<s>`; there may be none
  std::vector<int32_t> after;
  int32_t pad = -1;
  int32_t unknown = -1;
  int32_t mask = -1;
};

/// The kind of the tokenizer of TransCoder and DOBF.
constexpr std::string_view kCodeGenKind = "codegen";

class Splitter;

/// A SentencePiece model, a byte-level BPE or WordPiece tokenizer of Hugging Face's, or CodeGen's, with its text
/// normalisation.
/// Copies share the model, and every method is thread-safe.
class Tokenizer {
 public:
  /// From a SentencePiece model or a tokenizer.json, which messages call `source`.
  Tokenizer(std::string serialized, const std::string& source);
  /// One of those files, a vocab.txt, a vocab.json with merges.txt beside it, or a folder that holds one of them.
  static Tokenizer load(const std::filesystem::path& path);

  /// At most `max_length` ids: the text's first pieces, between markers such as `<s>` and `</s>`. With neither pieces
  /// nor markers, it is the `filler`. Only CodeGen's tokenizer uses `language`; with none, it takes the text as prose.
  Encoded encode(std::string_view text, int64_t max_length, std::string_view language = {}) const {
    return sample(text, max_length, 0, Random(0), language);
  }
  /// As `encode`, but draws one of the ways to split the text; an `alpha` of 0 gives the usual one. For a unigram model
  /// a lower `alpha` gives more variety; for the others it is the chance of passing over a merge or a match. The result
  /// depends on the arguments alone.
  Encoded sample(std::string_view text, int64_t max_length, double alpha, Random random,
                 std::string_view language = {}) const;
  /// For a model that `cognate tokenizer` made, exactly the bytes that were encoded, once normalised.
  std::string decode(std::span<const int32_t> ids, std::string_view language = {}) const;

  /// The same tokenizer, but it first applies `split_names`.
  Tokenizer with_split_names() const;
  /// Whether it is `other`, or that with split names.
  bool comes_from(const Tokenizer& other) const;
  /// CodeGen's tokenizer again, but it keeps comments and docstrings.
  Tokenizer with_comments() const;

  int64_t vocab_size() const;
  const Roles& roles() const;
  /// The id to pad with: the padding piece, or failing that another special one.
  int32_t filler() const;
  /// Whether `id` is a marker, padding, the unknown piece or the like, and so stands for no particular text.
  bool is_special(int32_t id) const;
  std::string piece(int32_t id) const;
  /// "sentencepiece", "bpe", "wordpiece" or kCodeGenKind.
  std::string_view kind() const;
  /// "contracode" for a model with ContraCode's `[EOL]` piece, kNamesAlike, kSplitNames, "tokenizer.json" if that file
  /// says how, or else "none".
  std::string_view normalization() const;

  const std::string& serialized() const;
  /// The usual name of the file that holds `serialized()`.
  std::string file_name() const { return kind() == "sentencepiece" ? "tokenizer.model" : "tokenizer.json"; }
  /// A tokenizer.json that cuts texts at `max_length` ids. None for CodeGen's, and for a SentencePiece model that is
  /// not unigram.
  std::optional<std::string> to_json(int64_t max_length) const;

 private:
  std::shared_ptr<const Splitter> splitter_;
};

}  // namespace cognate::tokenize
