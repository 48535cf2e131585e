#pragma once

#include <string>
#include <vector>

#include "models/model.h"

namespace cognate::infer {

struct Hypothesis {
  data::Tokens ids;  // without the two markers
  double log_probability = -std::numeric_limits<double>::infinity();
};

struct SearchSettings {
  /// The decoder's own.
  static SearchSettings of(const models::Model& model);

  int64_t beam;
  double length_penalty;
  int64_t max_length;  // with the two markers
  /// As in TransCoder, an output also has at most three times its source's tokens, and ten.
  bool limits_by_source = false;
  int64_t block_repeats = 0;
  bool consensus = false;
  int32_t other_end = -1;  // a piece that ends an output as the end marker does
};

/// How an output starts.
struct Opening {
  int32_t language = 0;  // a place among the decoder's
  data::Tokens given{};  // a placeholder that the decoder reads first; no part of the output
};

/// The best output that the model's decoder finds for each source. An output does not depend on the other sources,
/// beyond rounding. `openings` has one for each source, or none.
std::vector<Hypothesis> beam_search(const models::Model& model, data::TokenLists sources,
                                    const SearchSettings& settings, std::span<const Opening> openings = {});

/// What the search holds for one source. For more, it holds less than training does for a micro-batch.
int64_t beam_search_bytes(const models::Model& model);

/// What the decoder reads and writes for `text`: a start marker, its first pieces, and an end marker. `language` is a
/// place among the decoder's, and `is_code` says whether the text is in that language.
tokenize::Encoded encode_output(const models::Model& model, std::string_view text, int32_t language = 0,
                                bool is_code = false);
/// On one line.
std::string decode_output(const tokenize::Tokenizer& tokenizer, std::span<const int32_t> ids);

}  // namespace cognate::infer
