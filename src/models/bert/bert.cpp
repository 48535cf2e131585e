#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>

#include "kernels/attention.h"
#include "models/costs.h"
#include "models/encoder.h"

namespace cognate::models {
namespace {

/// Hugging Face's BertModel and RobertaModel less the pooler, under their parameter names.
class Bert final : public Encoder {
 public:
  Bert(const ModelOptions& settings, int64_t vocab_size) : Encoder(settings, vocab_size, settings.width, 0) {
    const int64_t width = settings.width;
    const Start normal{Start::kNormal, *settings.embedding_std};
    const auto dense = [&](const std::string& name, int64_t inputs, int64_t outputs) {
      return Linear{add(name + ".weight", {outputs, inputs}, normal),
                    add(name + ".bias", {outputs}, {Start::kConstant, 0})};
    };
    const auto norm = [&](const std::string& name) {
      return add_layer_norm(name + ".LayerNorm", width, settings.norm_eps);
    };
    positions_ = add("embeddings.position_embeddings.weight", {*settings.positions, width}, normal);
    token_types_ = add("embeddings.token_type_embeddings.weight", {settings.token_types, width}, normal);
    input_norm_ = norm("embeddings");
    begin_layers();
    for (int64_t i = 0; i < *settings.layers; ++i) {
      const std::string name = fmt::format("encoder.layer.{}.", i);
      layers_.push_back({
          .query = dense(name + "attention.self.query", width, width),
          .key = dense(name + "attention.self.key", width, width),
          .value = dense(name + "attention.self.value", width, width),
          .mix = dense(name + "attention.output.dense", width, width),
          .expand = dense(name + "intermediate.dense", width, *settings.feed_forward),
          .contract = dense(name + "output.dense", *settings.feed_forward, width),
          .first_norm = norm(name + "attention.output"),
          .second_norm = norm(name + "output"),
      });
      end_layer();
    }
  }

  Footprint footprint(const Compute& compute) const override { return bert_footprint(options(), compute); }
  double quadratic_work() const override { return transformer_quadratic_work(options()); }

 private:
  struct Layer {
    Linear query, key, value, mix, expand, contract;
    LayerNorm first_norm, second_norm;
  };

  /// RoBERTa counts on from its padding id, and passes over the tokens that have it, as `<pad>` in a text does.
  at::Tensor position_rows(const Sequences& input) const {
    const int64_t padding = options().position_padding_id;
    if (padding < 0) return input.positions;
    const at::Tensor counted = input.ids.ne(padding).to(at::kLong);
    const at::Tensor so_far = counted.cumsum(0);
    const at::Tensor first_tokens = at::arange(counted.size(0), counted.options()) - input.positions;
    return (so_far - (so_far - counted).index_select(0, first_tokens)) * counted + padding;
  }

  at::Tensor embed(const Sequences& input) const override {
    return input_norm_(at::embedding(embedding(), input.ids) + token_types_[0] +
                       at::embedding(positions_, position_rows(input)));
  }

  /// q, k and v. A GPU is faster with one product than with three.
  static std::vector<at::Tensor> project(const Layer& layer, const at::Tensor& x) {
    if (x.is_cpu()) return {layer.query(x), layer.key(x), layer.value(x)};
    const Linear all{at::cat({layer.query.weight, layer.key.weight, layer.value.weight}),
                     at::cat({layer.query.bias, layer.key.bias, layer.value.bias})};
    return all(x).chunk(3, 1);
  }

  static at::Tensor attend(const std::vector<at::Tensor>& parts, const kernels::AttentionLayout& layout,
                           const kernels::Dropout& noise) {
    return kernels::attention(parts[0], parts[1], parts[2], layout, noise);
  }

  kernels::Hidden apply(const Layer& layer, kernels::Hidden x, const kernels::AttentionLayout& layout,
                        const kernels::Dropout& noise) const {
    const at::Tensor attended = attend(project(layer, x.for_products), layout, noise.at(0));
    x = layer.first_norm(layer.mix(attended), x.exact, noise.at(1));
    const at::Tensor inner = activate(layer.expand(x.for_products), options().activation);
    return layer.second_norm(layer.contract(inner), x.exact, noise.at(2));
  }

  States run(kernels::Hidden x, const Sequences& input, const kernels::Dropout& noise) const override {
    const kernels::AttentionLayout layout{input.offsets, input.offsets, options().heads};
    for (size_t i = 0; i < layers_.size(); ++i) {
      x = run_layer(i, x, input,
                    [=, this](const kernels::Hidden& in) { return apply(layers_[i], in, layout, noise.at(i)); });
    }
    return {x.exact, {}};
  }

  at::Tensor positions_;
  at::Tensor token_types_;  // every token has the first
  LayerNorm input_norm_;
  std::vector<Layer> layers_;
};

std::unique_ptr<Encoder> make_bert(const ModelOptions& options, int64_t vocab_size) {
  return std::make_unique<Bert>(options, vocab_size);
}

}  // namespace

Family bert_family() {
  return {
      .name = "bert",
      .make = make_bert,
      .keys = {"heads", "feed_forward", "activation", "norm_eps", "positions", "position_padding_id", "token_types"},
      .default_layers = 12,
      .default_std = 0.02,
      .embedding = "embeddings.word_embeddings.weight",
      .learns_positions = true,
      .has_bert_head = true,
      .has_text_models = true,
  };
}

}  // namespace cognate::models
