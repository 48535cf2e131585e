#include "models/encoder.h"
#include "kernels/memory_pool.h"
#include "support/devices.h"

namespace cognate::models {
namespace {

std::unique_ptr<Encoder> make_encoder(ModelOptions options, at::Device device) {
  options.resolve();
  auto encoder = std::make_unique<Encoder>(options, 50);
  encoder->initialize(Random(0));
  nn::move_to(encoder->named_parameters(), device);
  for (const at::Tensor& parameter : encoder->parameters()) parameter.requires_grad_(true);
  return encoder;
}

/// Adds the gradients of one pass, with dropout, over sequences of these lengths.
void pass(const Encoder& encoder, const std::vector<int32_t>& lengths, nn::Compute compute) {
  std::vector<data::Tokens> tokens;
  Random random(1);
  for (const int32_t length : lengths) {
    for (int32_t& id : tokens.emplace_back(length)) id = static_cast<int32_t>(random.below(50));
  }
  compute.micro_batch_tokens = INT32_MAX;
  const nn::Sequences input = nn::MicroBatches({tokens.begin(), tokens.end()}, compute, {}, Random(2))[0];
  encoder.encode(input, "projection").sin().sum().backward();
}

ModelOptions shape(const std::string& kind, int64_t width, int64_t layers, int64_t inner, double dropout) {
  ModelOptions options;
  options.kind = kind;
  options.width = width;
  options.layers = layers;
  options.own.get<AttentionOptions>() = {.heads = 2, .feed_forward = inner};
  options.dropout = dropout;
  if (kind != "lstm") options.pooling = "mean";  // which needs every token of the last layer
  return options;
}

using Recomputation = test::OnEachDevice;

TEST_P(Recomputation, ChangesNoGradientWithDropoutAndAutocast) {
  for (const std::string& kind : family_names()) {
    for (const at::ScalarType precision : precisions()) {
      const auto gradients = [&](int64_t recomputed, at::ScalarType type) {
        const auto encoder = make_encoder(shape(kind, 16, 3, 24, 0.3), device());
        pass(*encoder, {30, 7, 7, 2}, {.device = device(), .precision = type, .recomputed_layers = recomputed});
        std::vector<at::Tensor> all;
        for (const at::Tensor& parameter : encoder->parameters()) all.push_back(parameter.grad().flatten());
        return at::cat(all);
      };
      const at::Tensor expected = gradients(0, precision);
      EXPECT_TRUE(precision == at::kFloat || !expected.equal(gradients(0, at::kFloat)));
      for (const int64_t recomputed : {1, 3}) {
        // A GPU's atomic sums come in no fixed order.
        EXPECT_LE(((gradients(recomputed, precision) - expected).norm() / expected.norm()).item<double>(),
                  on_gpu() ? tolerance(precision) / 10 : 0)
            << kind << " " << precision;
      }
    }
  }
}

/// A last layer that is recomputed works on all tokens, and any other on the pooled ones alone.
TEST_P(Recomputation, OfTheLastLayerChangesNoGradientOfOneTokensState) {
  for (const char* kind : {"modernbert", "nomic_bert", "qwen3", "bert", "lstm"}) {
    const auto gradients = [&](int64_t recomputed) {
      ModelOptions options = shape(kind, 16, 2, 24, 0.3);
      options.pooling = options.kind == "qwen3" ? "last" : "cls";
      const auto encoder = make_encoder(options, device());
      pass(*encoder, {30, 7, 7, 2}, {.device = device(), .recomputed_layers = recomputed});
      std::vector<at::Tensor> all;
      for (const at::Tensor& parameter : encoder->parameters()) all.push_back(parameter.grad().flatten());
      return at::cat(all);
    };
    EXPECT_LE(((gradients(0) - gradients(2)).norm() / gradients(2).norm()).item<double>(), 1e-4) << kind;
  }
}

/// Through two layers with windows, the first token depends on only the first 129.
TEST_P(Recomputation, OfAllLayersChangesNoGradientOfTheFirstTokensState) {
  const auto gradients = [&](int64_t recomputed) {
    ModelOptions options = shape("modernbert", 16, 3, 24, on_gpu() ? 0 : 0.3);
    options.pooling = "cls";
    const auto encoder = make_encoder(options, device());
    for (const at::Tensor& parameter : encoder->parameters()) parameter.detach().mul_(parameter.dim() == 2 ? 10 : 1);
    pass(*encoder, {200, 130, 129, 66, 2}, {.device = device(), .recomputed_layers = recomputed});
    std::vector<at::Tensor> all;
    for (const at::Tensor& parameter : encoder->parameters()) all.push_back(parameter.grad().flatten());
    return at::cat(all);
  };
  for (const int64_t recomputed : {0, 1})
    EXPECT_LE(((gradients(recomputed) - gradients(3)).norm() / gradients(3).norm()).item<double>(), 2e-5);
}

COGNATE_ON_EACH_DEVICE(Recomputation);

TEST(Flops, AreThoseOfTheProducts) {
  // Q, K, V, the mix and the feed-forward part for each token; scores and weighted values for each pair.
  const double layer = 10 * 2 * (4 * 16 * 16 + 2 * 16 * 24) + 10 * 10 * 2 * 2 * 16;
  for (const char* kind : {"transformer", "bert"}) {
    EXPECT_DOUBLE_EQ(make_encoder(shape(kind, 16, 3, 24, 0), at::kCPU)->flops(10), 3 * layer);
  }
  // The first layer has all pairs. In the second, 64 tokens at each end lack 1 to 64 of their window's 129.
  EXPECT_DOUBLE_EQ(make_encoder(shape("modernbert", 16, 2, 24, 0), at::kCPU)->flops(1000),
                   2 * 1000 * 2 * (4 * 16 * 16 + 3 * 16 * 24) + (1000 * 1000 + 1000 * 129 - 64 * 65) * 2 * 2 * 16);
  EXPECT_DOUBLE_EQ(make_encoder(shape("lstm", 16, 2, 1, 0), at::kCPU)->flops(10), 10 * 2 * 2 * 64 * (32 + 48));
}

TEST(Footprint, IsCloseAboveWhatAPassTakes) {
  constexpr int64_t kTokens = 4096;
  for (const ModelOptions& options :
       {shape("transformer", 32, 3, 128, 0.1), shape("transformer", 32, 1, 32, 0), shape("transformer", 32, 2, 8, 0.1),
        shape("transformer", 32, 2, 256, 0), shape("lstm", 32, 1, 1, 0.1), shape("lstm", 32, 3, 1, 0.1),
        shape("bert", 32, 3, 128, 0.1), shape("bert", 32, 1, 32, 0), shape("modernbert", 32, 4, 128, 0),
        shape("modernbert", 64, 6, 96, 0.1), shape("nomic_bert", 32, 3, 128, 0.1), shape("llama", 32, 3, 96, 0),
        shape("qwen3", 32, 2, 32, 0.1)}) {
    const auto encoder = make_encoder(options, at::kCPU);
    for (const at::ScalarType precision : {at::kFloat, at::kBFloat16}) {
      for (const int64_t recomputed : {int64_t{0}, *options.layers - 1, *options.layers}) {
        const nn::Compute compute{.precision = precision, .recomputed_layers = recomputed};
        kernels::take_pool_peak();
        const int64_t before = kernels::take_pool_peak();
        pass(*encoder, std::vector(kTokens / 128, 128), compute);
        const int64_t taken = (kernels::take_pool_peak() - before) / kTokens;
        const int64_t estimate = encoder->footprint(compute).per_token(recomputed);
        EXPECT_TRUE(taken <= estimate * 102 / 100 && taken >= estimate * 80 / 100)
            << options.kind << " of " << *options.layers << ", inner "
            << *options.own.get<AttentionOptions>().feed_forward << ", " << precision << ", " << recomputed
            << " recomputed: took " << taken << " for an estimate of " << estimate;
      }
    }
  }
}

}  // namespace
}  // namespace cognate::models
