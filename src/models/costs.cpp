#include "models/costs.h"

#include <algorithm>

#include "kernels/matmul.h"

namespace cognate::models {

Footprint transformer_footprint(const ModelOptions& options, const Compute& compute) {
  const int64_t width = options.width;
  const int64_t inner = *options.feed_forward;
  const int64_t product = compute.is_mixed() ? 2 : 4;  // bytes of an element that goes into or comes out of one
  Footprint bytes{.layers = *options.layers, .boundary = 4 * width, .outside = 8 * width + 32};
  // The inputs of the four products, q, k and v; then the inputs of the two norms, and their and softmax's statistics.
  bytes.kept = product * (6 * width + inner) + 4 * (2 * width + options.heads + 4);
  if (options.unattended_id >= 0) bytes.kept += product * 2 * width;  // k and v again, less those tokens
  if (compute.device.is_cuda()) {
    bytes.scratch = product * 2 * inner + 4 * 4 * width;
    if (compute.pads_attention && options.dropout > 0) {
      // q, k and v are kept with padding, about half as much again, and the output both with it and without.
      bytes.kept += product * 3 * width;
      bytes.scratch = std::max(bytes.scratch, product * 12 * width + 4 * 4 * width);
    }
  } else if (compute.is_mixed()) {
    // The loops work on fp32 copies.
    if (options.dropout > 0) bytes.kept += product * inner;
    bytes.scratch = std::max(options.dropout > 0 ? 8 * inner : 4 * inner, 4 * 7 * width - product * inner);
    if (compute.precision == at::kBFloat16 && kernels::emulates_bf16()) {
      bytes.scratch = std::max(bytes.scratch, (product + 4) * (inner + width));
    }
  } else {
    bytes.scratch = 4 * std::max(2 * inner - width, 2 * width - inner);
  }
  return bytes;
}

Footprint bert_footprint(const ModelOptions& options, const Compute& compute) {
  const int64_t width = options.width;
  const int64_t inner = *options.feed_forward;
  const int64_t product = compute.is_mixed() ? 2 : 4;
  // As the Transformer with no dropout inside the feed-forward part, which on a GPU keeps nothing in any case.
  ModelOptions plain = options;
  if (compute.device.is_cpu()) plain.dropout = 0;
  Footprint bytes = transformer_footprint(plain, compute);
  // On the CPU, q, k and v each keep a cast of the input.
  if (compute.device.is_cpu() && compute.is_mixed()) bytes.kept += 2 * product * width;
  if (options.activation != "relu") bytes.kept += product * inner;  // GELU keeps its input
  bytes.outside += 32;                                              // the embedding's norm stands in for the final one
  return bytes;
}

Footprint lstm_footprint(const ModelOptions& options, const Compute& compute) {
  const int64_t element = compute.device.is_cuda() && compute.precision == at::kHalf ? 2 : 4;
  const int64_t state = element * options.width;
  const bool deep = *options.layers > 1;
  Footprint bytes{.layers = *options.layers, .boundary = 2 * state, .outside = 32};
  // Each direction keeps four gates, the cell and the state.
  if (compute.device.is_cuda()) {
    // cuDNN keeps a copy of the input and one more state too, and the layer keeps its input.
    bytes.kept = 18 * state + 64;
    bytes.scratch = (deep ? 13 : 10) * state;
    bytes.outside += 8 * options.width;
  } else {
    bytes.kept = 12 * state;
    bytes.scratch = (deep ? 12 : 11) * state;
    bytes.outside += state;
    bytes.per_pass = (deep ? 24 : 16) * state * options.width;  // a layer's gradients come all at once
  }
  return bytes;
}

double transformer_quadratic_work(const ModelOptions& options) {
  return 1 / static_cast<double>(2 * options.width + *options.feed_forward);
}

}  // namespace cognate::models
