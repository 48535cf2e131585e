#pragma once

#include <span>

#include "data/sampling/packing.h"

namespace cognate::infer {

/// A finished output of a search.
struct Candidate {
  data::Tokens ids;
  double log_probability;
  double score;  // that, after the length penalty
};

/// The place of the one that is expected to share the most with the truth, if the truth is among them with chances that
/// are the softmax of their scores. Sharing is the F1 of two outputs' tokens, as multisets. The first of equals wins.
size_t find_consensus(std::span<const Candidate> candidates);

}  // namespace cognate::infer
