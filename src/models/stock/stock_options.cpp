#include "models/stock/stock_options.h"

#include <spdlog/fmt/fmt.h>

#include "base/text.h"

namespace cognate::models {

void StockOptions::declare(ModelOptions& options, Section section) {
  auto& own = options.own.get<StockOptions>();
  section
      .add("activation", &own.activation,
           "`gelu_new` is the approximation with tanh. `auto` is `gelu` for BERT and ModernBERT, `relu` for XLM, and "
           "else `silu`.")
      .choices({"auto", "gelu", "gelu_new", "relu", "silu"})
      .fixed();
  section
      .add("norm_eps", &own.norm_eps,
           "Added to the variance in each norm. `auto` is 1e-12 for BERT and NomicBERT, 1e-5 for ModernBERT and XLM, "
           "and else "
           "1e-6.")
      .range(0, 1)
      .fixed();
  section
      .add("positions", &own.positions,
           "The longest input; for BERT and XLM, the rows of the position table. `auto` is as many as "
           "`data.max_length` needs, and for XLM at least 2,048.")
      .range(kFewestPositions, kMaxTableRows)
      .fixed();
  section
      .add("dense", &own.dense,
           "Linear layers after the pooling, each with its width and activation: `256 tanh` or `768 linear unbiased`.")
      .fixed();
  section.check({"dense"}, [&own]() -> std::string {
    constexpr size_t kMostLayers = 16;
    if (own.dense.size() > kMostLayers) return fmt::format("model.dense has over {} layers; remove some", kMostLayers);
    for (const std::string& layer : own.dense) {
      if (const auto shape = nn::Dense::Shape::parse(layer); shape && shape->width <= kMaxWidth) continue;
      return fmt::format(
          "model.dense holds \"{}\"; give a width of up to {}, then tanh or linear, then unbiased if it has no bias",
          printable(layer), kMaxWidth);
    }
    return "";
  });
}

void StockOptions::resolve(const char* usual_activation, double usual_eps, int64_t usual_positions) {
  if (activation == "auto") activation = usual_activation;
  if (!norm_eps) norm_eps = usual_eps;
  if (!positions) positions = usual_positions;
}

std::vector<nn::Dense::Shape> StockOptions::dense_shapes() const {
  std::vector<nn::Dense::Shape> shapes;
  shapes.reserve(dense.size());
  for (const std::string& layer : dense) shapes.push_back(nn::Dense::Shape::parse(layer).value());
  return shapes;
}

void TokenTypeOptions::declare(ModelOptions& options, Section section) {
  section
      .add("token_types", &options.own.get<TokenTypeOptions>().token_types,
           "Rows of the token type table, of which only the first is used.")
      .range(1, 1024)
      .fixed();
}

}  // namespace cognate::models
