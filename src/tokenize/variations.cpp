// Tokenizers that differ from another in one setting. The setting is part of what a model stores.

#include "base/error.h"
#include "tokenize/names_alike.h"
#include "tokenize/split_names.h"
#include "tokenize/tokenizer.h"
#include "tokenize/unigram_json.h"

namespace cognate::tokenize {

Tokenizer Tokenizer::with_split_names() const {
  constexpr const char* kSource = "the tokenizer";
  if (normalization() == kSplitNames) return *this;
  if (normalization() == kNamesAlike || kind() == kCodeGenKind) {
    throw InputError("{} cannot split names; remove data.split_names",
                     kind() == kCodeGenKind ? "CodeGen's tokenizer" : "a tokenizer that makes names alike");
  }
  if (kind() == "sentencepiece") return {with_normalizer_name(serialized(), kSplitNames), kSource};
  SortedJson document = SortedJson::parse(serialized());
  SortedJson steps = split_names_steps();
  if (!document["normalizer"].is_null()) steps.push_back(document["normalizer"]);
  document["normalizer"] = {{"type", "Sequence"}, {"normalizers", steps}};
  return {document.dump(), kSource};
}

bool Tokenizer::comes_from(const Tokenizer& other) const {
  const bool may_be_split =
      normalization() == kSplitNames && other.normalization() != kNamesAlike && kind() == other.kind();
  return serialized() == (may_be_split ? other.with_split_names() : other).serialized();
}

Tokenizer Tokenizer::with_comments() const {
  if (kind() != kCodeGenKind)
    throw InputError("data.keep_comments applies only to CodeGen's tokenizer, which drops them; remove it");
  SortedJson document = SortedJson::parse(serialized());
  document["keep_comments"] = true;
  return {document.dump(), "the tokenizer"};
}

}  // namespace cognate::tokenize
