#pragma once

#include <string>

#include "tokenize/splitter.h"

namespace cognate::tokenize {

/// A SentencePiece unigram model, with its normalisation, as a tokenizer.json. Empty for another type of model.
std::string unigram_json(const Splitter& model);

/// Rounds a SentencePiece model's scores so that their sums are exact in fp32. Otherwise SentencePiece settles a tie
/// between two splits by its rounding errors, which a tokenizer.json cannot repeat.
void round_scores(std::string& model);

/// The label of a SentencePiece model's normalizer, which SentencePiece itself does not use.
std::string_view normalizer_name(std::string_view model);
std::string with_normalizer_name(const std::string& model, std::string_view name);

}  // namespace cognate::tokenize
