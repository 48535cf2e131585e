#pragma once

// The steps that a tokenizer.json names. Each reader throws Unsupported, or a JSON exception.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "tokenize/pipeline/vocabulary.h"
#include "tokenize/splitter.h"

namespace cognate::tokenize {

/// Its message names the feature, as in "the normalizer Replace".
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The steps of a "Sequence", whose list is under `key`, however nested; or the one step; or none for null.
std::vector<const SortedJson*> list_steps(const SortedJson& step, const char* key);

using Normalizer = std::function<std::u32string(std::u32string)>;
std::vector<Normalizer> read_normalizers(const SortedJson& step);
/// Whether they start with `split_names_steps`.
bool splits_names(const SortedJson& step);

/// Takes a word, and says whether it wants more.
using WordSink = std::function<bool(std::string_view)>;
/// Cuts valid UTF-8 into words. False if the sink has had enough.
using PreTokenizer = std::function<bool(std::string_view, const WordSink&)>;
PreTokenizer read_pre_tokenizer(const SortedJson& step);

/// Cuts words into pieces.
class WordModel {
 public:
  virtual ~WordModel() = default;
  virtual void split(std::string_view word, Pieces& into) const = 0;
  virtual void append_text(const std::string& piece, std::string& text) const = 0;
};

// `vocabulary` must outlive the result.
std::unique_ptr<WordModel> read_bpe(const SortedJson& model, const Vocabulary& vocabulary);
std::unique_ptr<WordModel> read_word_piece(const SortedJson& model, const Vocabulary& vocabulary);

}  // namespace cognate::tokenize
