#include <algorithm>
#include <vector>

#include "augment/transforms.h"
#include "base/text.h"

namespace cognate::augment {

bool subsample_lines(std::string& text, Random& random) {
  constexpr double kShareDropped = 0.1;
  std::vector<std::string_view> lines;
  std::vector<size_t> candidates;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(lines.back().size())) {
    lines.push_back(rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1));
    if (!is_blank(lines.back())) candidates.push_back(lines.size() - 1);
  }
  // The first and last lines stay, and so does at least one between them.
  if (candidates.size() < 4) return false;
  candidates.pop_back();
  candidates.erase(candidates.begin());
  random.shuffle(candidates);
  lines[candidates.front()] = {};
  for (size_t i = 2; i < candidates.size(); ++i) {
    if (random.chance(kShareDropped)) lines[candidates[i]] = {};
  }
  std::string kept;
  for (const std::string_view line : lines) kept += line;
  text = std::move(kept);
  return true;
}

}  // namespace cognate::augment
