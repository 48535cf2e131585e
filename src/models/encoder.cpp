#include "models/encoder.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "kernels/autocast.h"
#include "kernels/recompute.h"
#include "models/stock/stock_options.h"

namespace cognate::models {
namespace {

kernels::Dropout dropout_of(const nn::Sequences& input, const ModelOptions& options) {
  kernels::Dropout dropout = input.dropout;
  dropout.rate = options.dropout;
  return dropout;
}

/// Keeps only the layer's input. The backward pass runs the layer again, and so shares `pass`.
kernels::Hidden run_for_recomputing(const nn::Layer& layer, const kernels::Hidden& x,
                                    const std::shared_ptr<const nn::Pass>& pass, const kernels::Dropout& dropout) {
  const auto run = [&layer, pass, dropout](const at::Tensor& in) {
    return layer.forward(kernels::Hidden(in), *pass, dropout).fp32;
  };
  return kernels::Hidden(kernels::recompute(run, x.fp32, layer.parameters()));
}

}  // namespace

Encoder::Encoder(ModelOptions options, int64_t vocab_size, const Encoder* twin)
    : Module(options.lora.adaptation(twin)),
      options_(std::move(options)),
      unattended_id_(options_.input_rules().unattended_id),
      tokens_(add_parameter(std::string(options_.family().embedding), {vocab_size, options_.width},
                            nn::Init::normal(*options_.embedding_std))),
      body_(options_.family().build(*this, options_, tokens_)),
      layer_weights_(linear_weights()) {
  for (const auto& layer : body_.layers) {
    final_width_ += layer->final_width();
    for (const at::Tensor& parameter : layer->parameters())
      token_multiplications_ += parameter.dim() == 2 ? parameter.numel() : 0;
  }
  for (const nn::Dense::Shape& shape : options_.own.get<StockOptions>().dense_shapes()) {
    const std::string name = fmt::format("{}{}.linear", kDenseLayers, dense_.size());
    dense_.push_back(nn::Dense::add_to(*this, name, output_width(options_.pooling), shape));
  }
  end_adaptation();
  if (options_.projection == 0) return;
  head_in_ = nn::Linear::add_to(*this, "project_layer.0", output_width(options_.pooling), options_.width);
  head_out_ = nn::Linear::add_to(*this, "project_layer.2", options_.width, options_.projection);
}

void Encoder::require_fp32_embedding() const {
  if (tokens_.scalar_type() == at::kFloat) return;
  throw InputError(
      "this run predicts tokens with the encoder's embedding, which must be in fp32; set lora.base_precision to fp32");
}

void Encoder::fix_weights(bool int8) {
  TORCH_CHECK(frozen().empty(), "adapters must be merged first");
  for (const auto& [weight, fixed] : layer_weights_) fixed->emplace(weight, int8);
  fixed_type_ = int8 ? at::kChar : at::kFloat;
}

nn::Tensors Encoder::layer_weights() const {
  nn::Tensors weights;
  for (const LinearWeight& one : layer_weights_) weights.push_back(one.weight);
  return weights;
}

nn::States Encoder::states_of(const nn::Pooling* only, const nn::Sequences& input) const {
  kernels::Hidden x(kernels::dropout(body_.embedding->forward(input), dropout_of(input, options_).at(0)));
  const kernels::Autocast autocast(input.compute.device, input.compute.precision);
  const nn::States all = run_layers(only, std::move(x), input);
  if (input.compute.refuses_overflow && !all.tokens.isfinite().all().item<bool>()) {
    throw InputError("this model overflows {} on these inputs; use a wider precision",
                     kernels::precision_name(input.compute.precision));
  }
  return {all.tokens.to(at::kFloat), all.finals.defined() ? all.finals.to(at::kFloat) : all.finals};
}

int64_t Encoder::reach_of_first_token(size_t first_layer) const {
  int64_t tokens = 1;
  for (const auto& layer : std::span(body_.layers).subspan(first_layer)) {
    if (layer->window() == 0) return INT64_MAX;
    tokens += layer->window();
  }
  return tokens;
}

nn::States Encoder::run_layers(const nn::Pooling* only, kernels::Hidden x, const nn::Sequences& input) const {
  auto pass = std::make_shared<const nn::Pass>(input, unattended_id_);
  nn::Tensors finals;
  for (size_t i = 0; i < body_.layers.size(); ++i) {
    const nn::Layer& layer = *body_.layers[i];
    const kernels::Dropout dropout = dropout_of(pass->input(), options_).at(1).at(i);
    if (only != nullptr && i + 1 == body_.layers.size()) {
      x = layer.forward_for(only->only_tokens(pass->input()), std::move(x), *pass, dropout);
      break;
    }
    const bool recomputed = std::cmp_less(i, input.compute.recomputed_layers);
    const int64_t needed = only != nullptr && only->only_first_token ? reach_of_first_token(i + 1) : INT64_MAX;
    if (!recomputed && needed < std::ranges::max(pass->input().lengths())) {
      auto [openings, rows] = pass->input().openings(needed);
      x = layer.forward_for(rows, std::move(x), *pass, dropout);
      pass = std::make_shared<const nn::Pass>(std::move(openings), unattended_id_);
      continue;
    }
    x = recomputed ? run_for_recomputing(layer, x, pass, dropout) : layer.forward(std::move(x), *pass, dropout);
    std::ranges::move(layer.final_states(x.fp32, *pass), std::back_inserter(finals));
  }
  return {body_.final_norm ? (*body_.final_norm)(x.fp32) : x.fp32, finals.empty() ? at::Tensor() : at::cat(finals, 1)};
}

const nn::Pooling& Encoder::mode_of(std::string_view pooling) const {
  TORCH_CHECK(output_width(pooling) > 0, "a ", options_.kind, " has no pooling called ", pooling);
  return *nn::find_pooling(pooling == kProjection ? options_.pooling : pooling);
}

at::Tensor Encoder::encode(const nn::Sequences& input, std::string_view pooling) const {
  const nn::Pooling& mode = mode_of(pooling);
  if (mode.only_tokens == nullptr || !input.unpooled.empty() ||
      input.compute.recomputed_layers >= std::ssize(body_.layers))
    return pool(states(input), input, pooling);
  return finish_pooling(states_of(&mode, input).tokens, input.compute, pooling);
}

at::Tensor Encoder::pool(const nn::States& all, const nn::Sequences& input, std::string_view pooling) const {
  if (input.unpooled.empty())
    return finish_pooling(mode_of(pooling).forward(all, input, unattended_id_), input.compute, pooling);
  const auto [part, places] = input.pooled_part();
  return pool({all.tokens.index_select(0, places), all.finals}, part, pooling);
}

at::Tensor Encoder::finish_pooling(at::Tensor pooled, const nn::Compute& compute, std::string_view pooling) const {
  for (const nn::Dense& layer : dense_) pooled = layer(pooled);
  if (pooling == kProjection) {
    const kernels::Autocast autocast(compute.device, compute.precision);
    pooled = head_out_(head_in_(pooled).relu()).to(at::kFloat);
  }
  return kept_dimensions_ ? pooled.slice(1, 0, kept_dimensions_).contiguous() : pooled;
}

int64_t Encoder::full_width(std::string_view pooling) const {
  if (pooling == kProjection) return options_.projection;
  const nn::Pooling* mode = nn::find_pooling(pooling);
  if (mode == nullptr) return 0;
  if (mode->uses_final_states) return final_width_;
  return dense_.empty() ? state_width() : dense_.back().linear.outputs();
}

nn::Footprint Encoder::footprint(const nn::Compute& compute) const {
  constexpr int64_t kInputBytes = 32;  // a token's id, position and dropout key, on the host and the device
  using nn::Footprint;
  Footprint all{.layers = std::ssize(body_.layers)};
  for (const auto& layer : body_.layers) {
    const Footprint one = layer->footprint(compute, options_.dropout);
    for (const auto part :
         {&Footprint::kept, &Footprint::boundary, &Footprint::scratch, &Footprint::outside, &Footprint::per_pass}) {
      all.*part = std::max(all.*part, one.*part);
    }
  }
  all.outside += kInputBytes + body_.embedding->footprint() + (body_.final_norm ? nn::kFloatBytes * state_width() : 0);
  return all;
}

double Encoder::quadratic_work() const {
  constexpr int64_t kLength = ModelOptions::kUsualLength;
  return static_cast<double>(pair_multiplications(kLength)) /
         static_cast<double>(token_multiplications_ * kLength * kLength);
}

int64_t Encoder::pair_multiplications(int64_t tokens) const {
  int64_t count = 0;
  for (const auto& layer : body_.layers) count += layer->pair_multiplications() * layer->attended_pairs(tokens);
  return count;
}

double Encoder::flops(int64_t tokens) const {
  return static_cast<double>(2 * (token_multiplications_ * tokens + pair_multiplications(tokens)));
}

void Encoder::onnx(nn::OnnxBuilder& graph) const {
  nn::OnnxStates all{body_.embedding->onnx(graph)};
  for (const auto& layer : body_.layers) layer->onnx(graph, all);
  if (body_.final_norm) all.tokens = body_.final_norm->onnx(graph, all.tokens);
  nn::OnnxValue pooled = nn::find_pooling(options_.pooling)->onnx(graph, all);
  for (const nn::Dense& layer : dense_) pooled = layer.onnx(graph, pooled);

  const archives::ElementType& reals = *archives::element_type("F32");
  graph.output("embedding", pooled, reals, {"batch", output_width(options_.pooling)});
  graph.output("last_hidden_state", all.tokens, reals, {"batch", "length", state_width()});
  if (options_.projection == 0) return;
  const nn::OnnxValue projected = head_out_.onnx(graph, graph("Relu", {head_in_.onnx(graph, pooled)}));
  graph.output("projection", projected, reals, {"batch", options_.projection});
}

}  // namespace cognate::models
