#include "models/stored_weights.h"

#include <spdlog/fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace cognate::models {

void StoredWeights::add_module(const std::string& module, const std::string& prefix) {
  for (const std::string& name : contents.order) {
    if (name.starts_with(prefix)) modules[module][name.substr(prefix.size())] = name;
  }
}

const std::vector<int64_t>& StoredWeights::shape_of(const std::string& parameter, size_t dimensions,
                                                    const std::string& module) const {
  const auto names = modules.find(module);
  if (names == modules.end() || !names->second.contains(parameter))
    refuse(fmt::format("the tensor {} is missing", parameter));
  const std::vector<int64_t>& shape = contents.tensors.at(names->second.at(parameter)).shape;
  if (shape.size() != dimensions) refuse(fmt::format("{} has shape {}", parameter, shape));
  return shape;
}

int64_t StoredWeights::count_layers(std::string_view before, std::string_view after, const std::string& module) const {
  int64_t layers = 0;
  while (modules.at(module).contains(fmt::format("{}{}{}", before, layers, after))) ++layers;
  return layers;
}

int64_t StoredWeights::projection_width() const {
  const auto in_head = [](const auto& entry) { return entry.first.starts_with(kProjectionHead); };
  return std::ranges::any_of(modules.at(kMainModule), in_head) ? shape_of("project_layer.2.weight", 2)[0] : 0;
}

bool StoredWeights::has_tensors(const std::string& prefix) const {
  const auto next = contents.tensors.lower_bound(prefix);
  return next != contents.tensors.end() && next->first.starts_with(prefix);
}

std::vector<std::string> StoredWeights::prefixes_of(std::string_view parameter) const {
  std::vector<std::string> prefixes;
  for (const std::string& name : contents.order) {
    if (!name.ends_with(parameter)) continue;
    std::string prefix = name.substr(0, name.size() - parameter.size());
    if (prefix.empty() || prefix.ends_with('.') || prefix.ends_with('/')) prefixes.push_back(std::move(prefix));
  }
  return prefixes;
}

void StoredWeights::refuse(const std::string& reason) const {
  throw InputError("{}: {}; give whole weights of a supported architecture, with the config that came with them",
                   printable(path), reason);
}

}  // namespace cognate::models
