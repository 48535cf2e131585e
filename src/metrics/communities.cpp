#include "metrics/communities.h"

#include <algorithm>
#include <numeric>

#include "base/random.h"

namespace cognate::metrics {
namespace {

/// For each node, the other end of each of its links. A link may repeat, or lead back to the node.
using Links = std::vector<std::vector<int32_t>>;

/// Each node starts alone, and moves to whichever group raises the modularity most.
class Partition {
 public:
  Partition(const Links& links, double resolution) : links_(links), groups_(links.size()), shared_(links.size()) {
    std::iota(groups_.begin(), groups_.end(), 0);
    for (const std::vector<int32_t>& own : links) ends_.push_back(std::ssize(own));
    chance_ = resolution / static_cast<double>(std::reduce(ends_.begin(), ends_.end()));
  }

  /// Whether the node has changed its group.
  bool move(int32_t node) {
    const std::vector<int32_t>& own = links_[node];
    const int32_t before = groups_[node];
    ends_[before] -= std::ssize(own);
    for (const int32_t other : own) shared_[groups_[other]] += other == node ? 0 : 1;
    const auto gain = [&](int32_t group) {
      return shared_[group] - chance_ * static_cast<double>(std::ssize(own) * ends_[group]);
    };
    int32_t best = before;
    for (const int32_t other : own) best = gain(groups_[other]) > gain(best) ? groups_[other] : best;
    for (const int32_t other : own) shared_[groups_[other]] = 0;
    ends_[best] += std::ssize(own);
    groups_[node] = best;
    return best != before;
  }

  /// Each node's group, numbered from 0 with no gap.
  std::vector<int32_t> numbered() const {
    std::vector<int32_t> numbers(groups_.size(), -1);
    std::vector<int32_t> groups = groups_;
    int32_t next = 0;
    for (int32_t& group : groups) {
      if (numbers[group] < 0) numbers[group] = next++;
      group = numbers[group];
    }
    return groups;
  }

 private:
  const Links& links_;
  std::vector<int32_t> groups_;  // by node
  std::vector<int64_t> ends_;    // of links, by group
  std::vector<int32_t> shared_;  // the links of the moving node, by group
  double chance_;                // of a link between two ends, times the resolution
};

std::vector<int32_t> group_nodes(const Links& links, double resolution) {
  constexpr int kMostSweeps = 10;
  std::vector<int32_t> order(links.size());
  std::iota(order.begin(), order.end(), 0);
  Random(0).shuffle(order);  // so that a sorted corpus fares as any other
  Partition partition(links, resolution);
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    if (std::ranges::count_if(order, [&](int32_t node) { return partition.move(node); }) == 0) break;
  }
  return partition.numbered();
}

}  // namespace

std::vector<int32_t> find_communities(std::span<const int32_t> nearest, int64_t degree, double resolution) {
  std::vector<int32_t> groups(nearest.size() / degree);
  std::iota(groups.begin(), groups.end(), 0);
  // Each group is one node of the next round, until none merge.
  for (size_t nodes = groups.size();;) {
    Links links(nodes);
    for (size_t i = 0; i < nearest.size(); ++i) {
      links[groups[i / degree]].push_back(groups[nearest[i]]);
      links[groups[nearest[i]]].push_back(groups[i / degree]);
    }
    const std::vector<int32_t> merged = group_nodes(links, resolution);
    for (int32_t& group : groups) group = merged[group];
    const size_t left = std::ranges::max(merged) + 1;
    if (left == nodes) return groups;
    nodes = left;
  }
}

int64_t community_bytes(int64_t items, int64_t degree) {
  constexpr int64_t kBytesPerLink = 4 * sizeof(int32_t);  // both ways, in lists that grow by doubling
  constexpr int64_t kBytesPerItem = 80;
  return items * (degree * kBytesPerLink + kBytesPerItem);
}

}  // namespace cognate::metrics
