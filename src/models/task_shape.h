#pragma once

#include <string>
#include <vector>

#include "base/json.h"

namespace cognate::models {

/// What a model was fine-tuned for: the key `task` of its config.json.
struct TaskShape {
  std::string kind;     // empty for a plain encoder
  std::string pooling;  // of the vectors that are compared; empty for the model's own
  /// The shape of the task's heads, which only the task can read. It is empty if there are none.
  Json heads = Json::object();
  /// The names of the modules that the task adds.
  std::vector<std::string> modules;

  bool has_head() const { return !heads.empty(); }
};

}  // namespace cognate::models
