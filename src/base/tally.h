#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace cognate {

/// Named counts of what happened to examples. They travel with each example, so totals do not depend on workers.
using Tally = std::map<std::string, int64_t, std::less<>>;

inline int64_t count_of(const Tally& tally, std::string_view name) {
  const auto found = tally.find(name);
  return found == tally.end() ? 0 : found->second;
}

inline void add_to(Tally& total, const Tally& part) {
  for (const auto& [name, count] : part) total[name] += count;
}

}  // namespace cognate
