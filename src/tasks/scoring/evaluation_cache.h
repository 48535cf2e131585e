#pragma once

#include <any>
#include <map>
#include <string>

namespace cognate::tasks {

/// What evaluations of the same records share, since no weight changes it: their variants and the baselines' scores.
class EvaluationCache {
 public:
  /// What `make` gave at the first call with this name.
  template <typename Make>
  const auto& get(const std::string& name, const Make& make) {
    std::any& kept = values_[name];
    if (!kept.has_value()) kept = make();
    return std::any_cast<const decltype(make())&>(kept);
  }

 private:
  std::map<std::string, std::any> values_;
};

}  // namespace cognate::tasks
