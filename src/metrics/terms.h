#pragma once

// What the lexical baselines count in a text.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cognate::metrics {

/// Lower-cased parts of camelCase and snake_case words, numbers, and single punctuation marks.
std::vector<std::string> subtokens(std::string_view text);

/// A kind of term, as hashes, and the weight that a term gets from the number of documents that hold it.
struct Terms {
  std::vector<uint64_t> (*of)(std::string_view text);
  double (*rarity)(int64_t holders, int64_t documents);
};

extern const Terms kSubtokens;
/// Runs of one to three tokens of code, in which all variables are alike. A run counts only if two documents hold it,
/// and at most a fifth of them.
extern const Terms kNgrams;
/// The same for runs of up to five tokens, which at most half of the documents hold.
extern const Terms kLongNgrams;

}  // namespace cognate::metrics
