// An example of an encoder: a Transformer whose norms come before its blocks. It has PyTorch's parameter names.

#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "models/model_options.h"
#include "nn/attention.h"
#include "nn/feed_forward.h"

namespace cognate::models {
namespace {

struct PreNormOptions {
  double residual_scale = 1;

  static void declare(ModelOptions& options, Section section) {
    section.add("residual_scale", &options.own.get<PreNormOptions>().residual_scale, "Multiplies each block's output.")
        .range(0, 1)
        .fixed();
  }
};

class PreNormLayer final : public nn::Layer {
 public:
  PreNormLayer(nn::Module& module, const std::string& name, const ModelOptions& options)
      : attention_(nn::SelfAttention::add_to(module, name + "self_attn", options.width,
                                             options.own.get<AttentionOptions>().heads)),
        feed_forward_{nn::Linear::add_to(module, name + "linear1", options.width, inner_width(options)),
                      nn::Linear::add_to(module, name + "linear2", inner_width(options), options.width)},
        first_norm_(nn::LayerNorm::add_to(module, name + "norm1", options.width)),
        second_norm_(nn::LayerNorm::add_to(module, name + "norm2", options.width)),
        scale_(options.own.get<PreNormOptions>().residual_scale) {}

  kernels::Hidden forward(kernels::Hidden input, const nn::Pass& pass, const kernels::Dropout& dropout) const override {
    at::Tensor x = input.fp32;
    x = kernels::dropout_add(attention_(first_norm_(x), pass, dropout.at(0)) * scale_, x, dropout.at(1));
    x = kernels::dropout_add(feed_forward_(second_norm_(x), {}) * scale_, x, dropout.at(2));
    return kernels::Hidden(x);
  }

  nn::Footprint footprint(const nn::Compute& compute, double dropout_rate) const override {
    const nn::BlockBytes attention = attention_.footprint(compute, dropout_rate);
    const nn::BlockBytes feed_forward = feed_forward_.footprint(compute, dropout_rate);
    const int64_t residual = nn::kFloatBytes * output_width();  // its gradient waits while a block's is worked out
    return {.kept = attention.kept + feed_forward.kept + 2 * first_norm_.footprint().kept,
            .boundary = residual,
            .scratch = residual + std::max(attention.scratch, feed_forward.scratch)};
  }

  void onnx(nn::OnnxBuilder& graph, nn::OnnxStates& states) const override {
    nn::OnnxValue& x = states.tokens;
    x = graph.add(x, graph.times(attention_.onnx(graph, first_norm_.onnx(graph, x)), scale_));
    x = graph.add(x, graph.times(feed_forward_.onnx(graph, second_norm_.onnx(graph, x)), scale_));
  }

  nn::Tensors parameters() const override {
    return nn::parameters_of(attention_, feed_forward_, first_norm_, second_norm_);
  }
  int64_t output_width() const override { return attention_.width(); }
  int64_t pair_multiplications() const override { return attention_.pair_multiplications(); }

 private:
  static int64_t inner_width(const ModelOptions& options) { return *options.own.get<AttentionOptions>().feed_forward; }

  nn::SelfAttention attention_;
  nn::FeedForward feed_forward_;
  nn::LayerNorm first_norm_;
  nn::LayerNorm second_norm_;
  double scale_;
};

Body build_pre_norm(nn::Module& module, const ModelOptions& options, const at::Tensor& tokens) {
  Body body{std::make_unique<nn::SinusoidalEmbedding>(tokens)};
  for (int64_t i = 0; i < *options.layers; ++i) {
    body.layers.push_back(std::make_unique<PreNormLayer>(module, fmt::format("encoder.layers.{}.", i), options));
  }
  body.final_norm = nn::LayerNorm::add_to(module, "encoder.norm", options.width);
  return body;
}

}  // namespace

Family pre_norm_family() {
  return {
      .name = "pre_norm",
      .options = {AttentionOptions::declare, PreNormOptions::declare},
      .build = build_pre_norm,
      .default_layers = 4,
  };
}

}  // namespace cognate::models
