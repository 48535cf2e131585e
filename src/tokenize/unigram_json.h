#pragma once

#include <string>

#include "tokenize/splitter.h"

namespace cognate::tokenize {

/// A SentencePiece unigram model, with its normalisation, as a tokenizer.json. Empty for another type of model.
std::string unigram_json(const Splitter& model);

}  // namespace cognate::tokenize
