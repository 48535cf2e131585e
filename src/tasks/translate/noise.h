#pragma once

#include "base/config/options.h"
#include "data/sampling/packing.h"
#include "tokenize/tokenizer.h"

namespace cognate::tasks {

/// TransCoder's.
struct NoiseOptions {
  double word_shuffle = 3;
  double word_dropout = 0.1;
  double word_blank = 0.3;
  std::string mask_length = "single";

  void declare(Section section);
};

/// Shuffles, drops and masks `pieces`, in that order. They have no markers, and there are at most `room` afterwards.
data::Tokens add_noise(data::Tokens pieces, size_t room, const NoiseOptions& options,
                       const tokenize::Tokenizer& tokenizer, const Random& random);

}  // namespace cognate::tasks
