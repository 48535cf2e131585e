#pragma once

// What the encoders cost in memory and work. The CPU's footprints are tested against the allocator's counts; a GPU's
// follow from what LibTorch's operations keep for the backward pass.

#include "models/compute.h"
#include "models/model_options.h"

namespace cognate::models {

Footprint transformer_footprint(const ModelOptions& options, const Compute& compute);
Footprint bert_footprint(const ModelOptions& options, const Compute& compute);
Footprint lstm_footprint(const ModelOptions& options, const Compute& compute);

/// Attention's work for a pair of tokens, over the other products' for one token.
double transformer_quadratic_work(const ModelOptions& options);

}  // namespace cognate::models
