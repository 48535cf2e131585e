#pragma once

#include "clones/partners.h"
#include "cognate/clones.h"

namespace cognate::clones {

// Both give the best first.

/// The functions that have one text, or that `pairs` join.
std::vector<CloneGroup> make_groups(std::span<const Text> texts, std::vector<Pair> pairs, bool with_overlap);

/// The functions of each text that has several, and each pair by itself. A text stands there by its first place.
std::vector<CloneGroup> list_pairs(std::span<const Text> texts, std::span<const Pair> pairs);

bool is_exact(const CloneGroup& group);

}  // namespace cognate::clones
