#pragma once

#include <optional>
#include <string>

#include "base/config/options.h"
#include "nn/module.h"

namespace cognate::models {

/// The config's `lora` section.
struct LoraOptions {
  int64_t rank = 0;
  std::optional<double> alpha;
  std::string base_precision = "auto";

  void declare(Section section);
  bool is_on() const { return rank > 0; }
  double scale() const { return alpha ? *alpha / static_cast<double>(rank) : 2; }
  nn::Adaptation adaptation(const nn::Module* twin) const {
    return {rank, scale(), base_precision == "bf16" ? at::kBFloat16 : at::kFloat, twin};
  }
};

/// Where the frozen weights under some adapters are.
struct BaseModel {
  std::string path;  // or an address
  std::string hash;
};

}  // namespace cognate::models
