#pragma once

#include <optional>
#include <string>

#include "base/config/options.h"

namespace cognate::tasks {

struct TaskOptions {
  std::string kind;  // empty in pretraining
  bool freeze_encoder = false;
  std::optional<double> augment;
  double temperature = 0.05;
  int64_t hard_negatives = 1;
  std::string architecture = "siamese";
  int64_t negatives = 2;
  std::string types;

  void declare(Section section);
};

}  // namespace cognate::tasks
