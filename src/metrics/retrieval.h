#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace cognate::metrics {

/// The similarity of one item to each item.
using Similarities = std::function<std::vector<float>(size_t item)>;

/// Items 2i and 2i + 1 are partners. The share of items to which their partner is more similar than any other item.
/// A tie is a miss.
double partner_top1(size_t items, const Similarities& similarities);

}  // namespace cognate::metrics
