#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>

#include <cmath>

#include "kernels/attention.h"
#include "models/costs.h"
#include "models/encoder.h"

namespace cognate::models {
namespace {

/// PyTorch's post-norm TransformerEncoder with ReLU and a final norm, under its parameter names.
class Transformer final : public Encoder {
 public:
  Transformer(const ModelOptions& settings, int64_t vocab_size) : Encoder(settings, vocab_size, settings.width, 0) {
    const int64_t width = settings.width;
    const Start zero{Start::kConstant, 0};
    for (int64_t i = 0; i < *settings.layers; ++i) {
      const std::string name = fmt::format("encoder.layers.{}.", i);
      layers_.push_back({
          .qkv = {add(name + "self_attn.in_proj_weight", {3 * width, width},
                      {Start::kUniform, std::sqrt(1.5 / static_cast<double>(width))}),
                  add(name + "self_attn.in_proj_bias", {3 * width}, zero)},
          .mix = {add(name + "self_attn.out_proj.weight", {width, width}, {Start::kUniform, 1 / std::sqrt(width)}),
                  add(name + "self_attn.out_proj.bias", {width}, zero)},
          .expand = add_linear(name + "linear1", width, *settings.feed_forward),
          .contract = add_linear(name + "linear2", *settings.feed_forward, width),
          .first_norm = add_layer_norm(name + "norm1", width),
          .second_norm = add_layer_norm(name + "norm2", width),
      });
      end_layer();
    }
    norm_ = add_layer_norm("encoder.norm", width);
  }

  Footprint footprint(const Compute& compute) const override { return transformer_footprint(options(), compute); }
  double quadratic_work() const override { return transformer_quadratic_work(options()); }

 private:
  struct Layer {
    Linear qkv, mix, expand, contract;
    LayerNorm first_norm, second_norm;

    at::Tensor operator()(at::Tensor x, const kernels::AttentionLayout& layout, const kernels::Dropout& noise) const {
      const std::vector<at::Tensor> parts = qkv(x).split(x.size(1), 1);
      const at::Tensor attended = kernels::attention(parts[0], parts[1], parts[2], layout, noise.at(0));
      x = first_norm(kernels::dropout_add(mix(attended), x, noise.at(1)));
      const at::Tensor inner = kernels::relu_dropout(expand(x), noise.at(2));
      return second_norm(kernels::dropout_add(contract(inner), x, noise.at(3)));
    }
  };

  States run(at::Tensor x, const Sequences& input, const kernels::Dropout& noise) const override {
    const kernels::AttentionLayout layout{input.offsets, input.offsets, options().heads};
    for (size_t i = 0; i < layers_.size(); ++i) {
      x = run_layer(i, x, input, [=, this](const at::Tensor& in) { return layers_[i](in, layout, noise.at(i)); });
    }
    return {norm_(x), {}};
  }

  std::vector<Layer> layers_;
  LayerNorm norm_;
};

}  // namespace

std::unique_ptr<Encoder> make_transformer(const ModelOptions& options, int64_t vocab_size) {
  return std::make_unique<Transformer>(options, vocab_size);
}

}  // namespace cognate::models
