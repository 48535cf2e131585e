#include "models/lora_options.h"

namespace cognate::models {

void LoraOptions::declare(Section section) {
  section
      .add("rank", &rank,
           "Above 0, it freezes the encoder of `init`, and trains an adapter of this rank on each linear layer.")
      .range(0, 1024)
      .fixed();
  section.add("alpha", &alpha, "An adapter's output is multiplied by `alpha` / `rank`. `auto` is twice the rank.")
      .range(0, 1e6)
      .above_least()
      .fixed();
  section
      .add("base_precision", &base_precision,
           "How the frozen matrices are held. `auto` is bf16 if they are stored so, and else fp32.")
      .choices({"auto", "fp32", "bf16"})
      .fixed();
}

}  // namespace cognate::models
