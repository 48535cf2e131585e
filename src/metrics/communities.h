#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace cognate::metrics {

/// Finds the groups in a graph of nearest neighbours by the Louvain method (Blondel et al., 2008). A group has more
/// links inside it than `resolution` times the number that chance would give. `nearest` is [items, degree], and its
/// links count both ways. It gives each item's group, numbered from 0.
std::vector<int32_t> find_communities(std::span<const int32_t> nearest, int64_t degree, double resolution);

/// What that holds besides its argument.
int64_t community_bytes(int64_t items, int64_t degree);

}  // namespace cognate::metrics
