#include "metrics/retrieval.h"

namespace cognate::metrics {

double partner_top1(size_t items, const Similarities& similarities) {
  size_t hits = 0;
  for (size_t item = 0; item < items; ++item) {
    const std::vector<float> row = similarities(item);
    const size_t partner = item ^ 1;
    bool hit = true;
    for (size_t other = 0; other < items && hit; ++other) {
      hit = other == item || other == partner || row[partner] > row[other];
    }
    hits += hit ? 1 : 0;
  }
  return static_cast<double>(hits) / static_cast<double>(items);
}

}  // namespace cognate::metrics
