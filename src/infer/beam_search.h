#pragma once

#include <string>
#include <vector>

#include "models/model.h"

namespace cognate::infer {

struct Hypothesis {
  data::Tokens ids;  // without the two markers
  double log_probability = -std::numeric_limits<double>::infinity();
};

/// The likeliest output that the model's decoder finds for each source, of one token or more. An output does not depend
/// on the other sources, beyond rounding.
std::vector<Hypothesis> beam_search(const models::Model& model, data::TokenLists sources, int64_t beam);

/// What the search holds for one source. For more, it holds less than training does for a micro-batch.
int64_t beam_search_bytes(const models::Model& model);

/// What the decoder reads and writes for `text`: a start marker, its first pieces, and an end marker.
tokenize::Encoded encode_output(const models::Model& model, std::string_view text);
/// On one line.
std::string decode_output(const tokenize::Tokenizer& tokenizer, std::span<const int32_t> ids);

}  // namespace cognate::infer
