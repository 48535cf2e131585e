#include "tasks/translate/noise.h"

#include <algorithm>
#include <cmath>

#include "tasks/mlm/masking.h"

namespace cognate::tasks {
namespace {

data::Tokens shuffle_nearby(const data::Tokens& pieces, double reach, Random random) {
  std::vector<std::pair<double, int32_t>> keyed;
  for (const int32_t id : pieces) keyed.emplace_back(static_cast<double>(keyed.size()) + reach * random.uniform(), id);
  std::ranges::sort(keyed);
  data::Tokens shuffled;
  for (const auto& entry : keyed) shuffled.push_back(entry.second);
  return shuffled;
}

data::Tokens drop_some(const data::Tokens& pieces, double chance, Random random) {
  data::Tokens kept;
  std::ranges::copy_if(pieces, std::back_inserter(kept), [&](int32_t /*id*/) { return !random.chance(chance); });
  if (kept.empty()) kept.push_back(random.pick(pieces));
  return kept;
}

int64_t draw_poisson(double mean, Random& random) {
  int64_t count = 0;
  double product = random.uniform();
  while (product > std::exp(-mean)) {
    product *= random.uniform();
    ++count;
  }
  return count;
}

int32_t stand_in_for_span(int32_t first, const tokenize::Tokenizer& tokenizer, Random& random) {
  const double draw = random.uniform();
  if (draw < kMaskedShare) return tokenizer.roles().mask;
  if (draw < kMaskedOrKeptShare) return first;
  const auto id = static_cast<int32_t>(random.below(tokenizer.vocab_size()));
  return tokenizer.is_special(id) ? tokenizer.roles().mask : id;
}

/// Each span shrinks to one token, and one of length 0 adds one.
data::Tokens mask_spans(const data::Tokens& pieces, double share, const tokenize::Tokenizer& tokenizer, Random random) {
  constexpr double kMeanLength = 3;
  constexpr int64_t kKept = -1;
  const auto hidden = static_cast<int64_t>(std::ceil(share * static_cast<double>(pieces.size())));
  std::vector<int64_t> parts(pieces.size() - hidden, kKept);
  for (int64_t left = hidden; left > 0;) left -= parts.emplace_back(std::min(left, draw_poisson(kMeanLength, random)));
  random.shuffle(parts);
  data::Tokens masked;
  size_t next = 0;
  for (const int64_t length : parts) {
    const int32_t first = length == 0 ? tokenizer.roles().mask : pieces[next];
    masked.push_back(length == kKept ? first : stand_in_for_span(first, tokenizer, random));
    next += length == kKept ? 1 : length;
  }
  return masked;
}

}  // namespace

void NoiseOptions::declare(Section section) {
  section.add("word_shuffle", &word_shuffle, "In denoising, a token moves by less than this many places.")
      .range(0, 1000)
      .fixed();
  section.add("word_dropout", &word_dropout, "The chance that it is then dropped.").range(0, 1).fixed();
  section.add("word_blank", &word_blank, "The share of the rest that is masked.").range(0, 1).fixed();
  section
      .add(
          "mask_length", &mask_length,
          "`single` masks tokens one by one. `poisson` replaces spans of three tokens on average by one, as DOBF does.")
      .choices({"single", "poisson"})
      .fixed();
}

data::Tokens add_noise(data::Tokens pieces, size_t room, const NoiseOptions& options,
                       const tokenize::Tokenizer& tokenizer, const Random& random) {
  if (pieces.empty()) return pieces;
  pieces = shuffle_nearby(pieces, options.word_shuffle, random.with("shuffle"));
  pieces = drop_some(pieces, options.word_dropout, random.with("drop"));
  Random masks = random.with("mask");
  if (options.mask_length == "poisson") {
    pieces = mask_spans(pieces, options.word_blank, tokenizer, masks);
  } else {
    for (int32_t& id : pieces) id = masks.chance(options.word_blank) ? tokenizer.roles().mask : id;
  }
  pieces.resize(std::min(room, pieces.size()));
  return pieces;
}

}  // namespace cognate::tasks
