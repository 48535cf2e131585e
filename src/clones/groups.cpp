#include "clones/groups.h"

#include <algorithm>
#include <numeric>

namespace cognate::clones {
namespace {

CloneGroup::Member member_at(const infer::Place& place) {
  return {infer::location_of(place), place.function->hash, {}};
}

/// Of equal scores, the longer function matters more.
std::vector<CloneGroup> best_first(std::vector<CloneGroup> groups) {
  std::ranges::stable_sort(groups, {}, [](const CloneGroup& group) {
    return std::pair(-group.score, group.functions.front().line - group.functions.front().last_line);
  });
  return groups;
}

/// Sets of texts, each known by its first.
class TextSets {
 public:
  explicit TextSets(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  size_t first_of(size_t text) {
    while (parents_[text] != text) text = parents_[text] = parents_[parents_[text]];
    return text;
  }

  /// False if they were in one set already.
  bool join(size_t one, size_t other) {
    one = first_of(one);
    other = first_of(other);
    parents_[std::max(one, other)] = std::min(one, other);
    return one != other;
  }

 private:
  std::vector<size_t> parents_;
};

}  // namespace

std::vector<CloneGroup> make_groups(std::span<const Text> texts, std::vector<Pair> pairs, bool with_overlap) {
  std::ranges::sort(pairs, {}, [](const Pair& pair) {
    return std::tuple(-pair.overlap.value_or(0), -pair.score, pair.one, pair.other);
  });
  TextSets sets(texts.size());
  std::vector<Pair> links;
  std::vector<bool> is_linked(texts.size());
  for (const Pair& pair : pairs) {
    if (!sets.join(pair.one, pair.other)) continue;
    links.push_back(pair);
    is_linked[pair.one] = is_linked[pair.other] = true;
  }

  std::vector<CloneGroup> groups(texts.size());  // by their first texts
  std::vector<size_t> first_members(texts.size());
  for (size_t text = 0; text < texts.size(); ++text) {
    if (!is_linked[text] && texts[text].places.size() == 1) continue;
    CloneGroup& group = groups[sets.first_of(text)];
    const size_t first = first_members[text] = group.functions.size();
    for (const infer::Place& place : texts[text].places) {
      if (const size_t next = group.functions.size(); next > first)
        group.links.push_back({first, next, 1, with_overlap ? std::optional(1.0) : std::nullopt});
      group.functions.push_back(member_at(place));
    }
  }
  for (const Pair& link : links) {
    CloneGroup& group = groups[sets.first_of(link.one)];
    group.links.push_back({first_members[link.one], first_members[link.other], link.score, link.overlap});
    group.score = std::min<double>(group.score, link.score);
  }
  std::erase_if(groups, [](const CloneGroup& group) { return group.functions.empty(); });
  return best_first(std::move(groups));
}

std::vector<CloneGroup> list_pairs(std::span<const Text> texts, std::span<const Pair> pairs) {
  std::vector<CloneGroup> groups;
  for (const Text& text : texts) {
    if (text.places.size() > 1)
      std::ranges::transform(text.places, std::back_inserter(groups.emplace_back().functions), member_at);
  }
  for (const Pair& pair : pairs)
    groups.push_back({pair.score, {member_at(texts[pair.one].places[0]), member_at(texts[pair.other].places[0])}, {}});
  return best_first(std::move(groups));
}

bool is_exact(const CloneGroup& group) {
  return std::ranges::count(group.functions, group.functions.front().text_hash, &CloneGroup::Member::text_hash) ==
         std::ssize(group.functions);
}

}  // namespace cognate::clones
