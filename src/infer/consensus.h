#pragma once

#include <span>
#include <string>

namespace cognate::infer {

/// A finished output of a search.
struct Candidate {
  std::string text;
  double score;
};

/// The place of the one that is expected to share the most with the truth, if the truth is among them with chances that
/// are the softmax of their scores. Sharing is the F1 of two outputs' words, as multisets, once their names are split.
/// So a rare word counts once, however many pieces spell it. The first of equals wins.
size_t find_consensus(std::span<const Candidate> candidates);

}  // namespace cognate::infer
