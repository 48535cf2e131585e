#include "tasks/scoring/scores.h"

#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "metrics/baselines.h"

namespace cognate::tasks {

Scores averaged(Scores sums, size_t count) {
  for (auto& entry : sums) entry.second /= static_cast<double>(count);
  return sums;
}

Scores scores_of(const Scores& all, std::string_view baseline) {
  Scores chosen;
  for (const auto& [name, value] : all) {
    const std::string_view start = std::string_view(name).substr(0, name.find('_'));
    if (baseline.empty() && std::ranges::count(metrics::kBaselines, start) == 0) chosen[name] = value;
    if (start == baseline) chosen[name.substr(start.size() + 1)] = value;
  }
  return chosen;
}

std::string describe_scores(const Scores& scores) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : scores_of(scores, "")) {
    parts.push_back(fmt::format("{} {:.3f}", name, value));
    const size_t own = parts.size();
    for (const std::string_view baseline : metrics::kBaselines) {
      const auto theirs = scores.find(fmt::format("{}_{}", baseline, name));
      // The weakest are left out beside another, which keeps the line readable.
      if (theirs == scores.end() || ((baseline == "commonest" || baseline == "majority") && parts.size() > own))
        continue;
      parts.push_back(fmt::format("{} {:.3f}", theirs->first, theirs->second));
    }
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace cognate::tasks
