#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "kernels/attention.h"
#include "kernels/device.h"
#include "models/costs.h"
#include "models/encoder.h"

namespace cognate::models {
namespace {

/// Which tokens each sequence attends to.
struct Attended {
  /// All but those with `unattended_id`.
  Attended(const Sequences& input, int64_t heads, int64_t unattended_id) : layout{input.offsets, input.offsets, heads} {
    if (unattended_id < 0 || std::ranges::count(input.host_ids, unattended_id) == 0) return;
    std::vector<int64_t> kept;
    for (size_t i = 1; i < input.offsets.size(); ++i) {
      for (int64_t token = input.offsets[i - 1]; token < input.offsets[i]; ++token) {
        if (input.host_ids[token] != unattended_id) kept.push_back(token);
      }
      if (std::ssize(kept) == layout.key_offsets[i - 1]) kept.push_back(input.offsets[i - 1]);  // it needs one key
      layout.key_offsets[i] = std::ssize(kept);
    }
    tokens = kernels::upload(at::tensor(kept), input.compute.device);
  }

  at::Tensor among(const at::Tensor& all) const { return tokens.defined() ? all.index_select(0, tokens) : all; }

  kernels::AttentionLayout layout;
  at::Tensor tokens;  // undefined for all
};

/// PyTorch's post-norm TransformerEncoder with ReLU and a final norm, under its parameter names.
class Transformer final : public Encoder {
 public:
  Transformer(const ModelOptions& settings, int64_t vocab_size) : Encoder(settings, vocab_size, settings.width, 0) {
    const int64_t width = settings.width;
    for (int64_t i = 0; i < *settings.layers; ++i) {
      const std::string name = fmt::format("encoder.layers.{}.", i);
      layers_.push_back({
          .own = add_attention(name + "self_attn", width),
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
    AttentionWeights own;
    Linear expand, contract;
    LayerNorm first_norm, second_norm;

    kernels::Hidden operator()(kernels::Hidden x, const Attended& keys, const kernels::Dropout& noise) const {
      const std::vector<at::Tensor> parts = own.qkv(x.for_products).chunk(3, 1);
      const at::Tensor attended =
          kernels::attention(parts[0], keys.among(parts[1]), keys.among(parts[2]), keys.layout, noise.at(0));
      x = first_norm(own.mix(attended), x.exact, noise.at(1));
      const at::Tensor inner = kernels::relu_dropout(expand(x.for_products), noise.at(2));
      return second_norm(contract(inner), x.exact, noise.at(3));
    }
  };

  States run(kernels::Hidden x, const Sequences& input, const kernels::Dropout& noise) const override {
    const Attended keys(input, options().heads, options().unattended_id);
    for (size_t i = 0; i < layers_.size(); ++i) {
      x = run_layer(i, x, input, [=, this](const kernels::Hidden& in) { return layers_[i](in, keys, noise.at(i)); });
    }
    return {norm_(x.exact), {}};
  }

  std::vector<Layer> layers_;
  LayerNorm norm_;
};

std::unique_ptr<Encoder> make_transformer(const ModelOptions& options, int64_t vocab_size) {
  return std::make_unique<Transformer>(options, vocab_size);
}

}  // namespace

Family transformer_family() {
  return {
      .name = "transformer",
      .make = make_transformer,
      .keys = {"heads", "feed_forward", "unattended_id"},
      .default_layers = 6,
  };
}

}  // namespace cognate::models
