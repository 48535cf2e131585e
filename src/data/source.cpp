#include "data/source.h"

#include <filesystem>

#include "base/tally.h"

namespace cognate::data {

std::vector<Source> make_sources(const std::vector<std::string>& inputs, const std::vector<double>& weights) {
  std::vector<Source> sources;
  Tally uses;
  for (const std::string& input : inputs) {
    const std::string last_part = (std::filesystem::path(input) / "").parent_path().filename().string();
    sources.push_back({last_part, input, weights.empty() ? 1 : weights.at(sources.size())});
    ++uses[last_part];
  }
  for (Source& source : sources) {
    if (source.name.empty() || uses[source.name] > 1) source.name = source.input;
  }
  return sources;
}

}  // namespace cognate::data
