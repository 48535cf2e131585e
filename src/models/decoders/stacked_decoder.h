#pragma once

#include "models/decoders/decoder.h"
#include "nn/attention.h"
#include "nn/feed_forward.h"

namespace cognate::models {

/// Attention to its own tokens, attention to the source and a feed-forward block, each followed by its residual and a
/// norm.
struct DecoderLayer {
  /// PyTorch's TransformerDecoderLayer with ReLU, under its parameter names.
  static DecoderLayer add_to(nn::Module& module, const std::string& name, int64_t width, const DecoderOptions& options);

  nn::SelfAttention own, source;
  nn::FeedForward feed_forward;
  std::array<nn::LayerNorm, 3> norms;
};

/// A decoder that is a stack of those. Its kinds differ in what comes before and after.
class StackedDecoder : public Decoder {
 public:
  nn::Tensors read_source(const Source& source) const final;
  std::unique_ptr<Stepper> stepper(const Source& source) const final;
  Bytes bytes_per_token() const final;

  /// From the last layer's output to the output layer's input.
  virtual at::Tensor finish(const at::Tensor& x) const { return x; }

 protected:
  using Decoder::Decoder;

  void add_layer(DecoderLayer layer) { layers_.push_back(std::move(layer)); }
  /// What the layers attend to.
  virtual at::Tensor memory(const Source& source) const { return source.states.tokens; }

 private:
  at::Tensor run(at::Tensor x, const Source& source, const kernels::AttentionLayout& layout,
                 const kernels::Dropout& dropout) const final;

  std::vector<DecoderLayer> layers_;
};

}  // namespace cognate::models
