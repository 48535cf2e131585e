#include "tasks/types/baseline.h"

#include <algorithm>

namespace cognate::tasks {

TypeBaseline::TypeBaseline(std::span<const data::Record> known) {
  std::vector<std::string> names;
  for (const data::Record& record : known) {
    for (const std::string& name : record.values("names")) {
      if (places_.emplace(name, names.size()).second) names.push_back(name);
    }
  }
  index_.emplace(names);
  by_name_.resize(names.size());
  for (const data::Record& record : known) count(record, 1);
}

void TypeBaseline::count(const data::Record& record, int64_t times) {
  for (size_t i = 0; i < record.values("names").size(); ++i) {
    const std::string_view type = record.values("labels")[i];
    for (Counts* counts : {&all_, &by_name_[places_.at(record.values("names")[i])]}) {
      int64_t& count = (*counts)[type];
      count += times;
      if (count == 0) counts->erase(type);
    }
  }
}

TypeBaseline::Guesses TypeBaseline::commonest(const Counts& counts) {
  std::vector<std::pair<int64_t, std::string_view>> order;
  for (const auto& [type, count] : counts) order.emplace_back(-count, type);
  const auto end = order.begin() + static_cast<ptrdiff_t>(std::min(kGuesses, order.size()));
  std::ranges::partial_sort(order, end);
  Guesses guesses;
  for (auto one = order.begin(); one != end; ++one) guesses.push_back(one->second);
  return guesses;
}

TypeBaseline::Guesses TypeBaseline::by_name(const std::string& name, const Guesses& others) const {
  const auto same = places_.find(name);
  const Counts* nearest = same == places_.end() ? nullptr : &by_name_[same->second];
  if (nearest == nullptr || nearest->empty()) {
    const std::vector<float> similarities = index_->similarities_to(name);
    float best = 0;
    for (size_t i = 0; i < similarities.size(); ++i) {
      if (similarities[i] <= best || by_name_[i].empty()) continue;
      best = similarities[i];
      nearest = &by_name_[i];
    }
  }
  Guesses guesses = nearest == nullptr ? Guesses() : commonest(*nearest);
  for (const std::string_view type : others) {
    if (guesses.size() < kGuesses && std::ranges::count(guesses, type) == 0) guesses.push_back(type);
  }
  return guesses;
}

}  // namespace cognate::tasks
