// PyTorch's bidirectional LSTM, under its parameter names, with no dropout between layers. It is ContraCode's.

#include <spdlog/fmt/fmt.h>

#include "models/model_options.h"
#include "models/stored_weights.h"
#include "nn/layers/bilstm_layer.h"

namespace cognate::models {
namespace {

Body build_bilstm(nn::Module& module, const ModelOptions& options, const at::Tensor& tokens) {
  Body body{std::make_unique<nn::SinusoidalEmbedding>(tokens)};
  for (int64_t i = 0; i < *options.layers; ++i) {
    const int64_t inputs = i == 0 ? options.width : 2 * options.width;
    auto forwards = nn::add_lstm_weights(module, "encoder", fmt::format("l{}", i), inputs, options.width);
    auto backwards = nn::add_lstm_weights(module, "encoder", fmt::format("l{}_reverse", i), inputs, options.width);
    body.layers.push_back(std::make_unique<nn::BiLstmLayer>(std::move(forwards), std::move(backwards)));
  }
  return body;
}

Json contracode_lstm_options(const StoredWeights& stored, int64_t /*stated_heads*/) {
  const int64_t layers = stored.count_layers("encoder.weight_ih_l", "");
  const int64_t width = stored.shape_of("embedding.weight", 2)[1];
  Json options{{"layers", layers}};
  if (stored.projection_width() > 0 && stored.shape_of("project_layer.0.weight", 2)[1] / 2 == width) {
    // With one layer, the final states are as wide as the mean.
    const bool stated = stored.contents.note("config/lstm_project_mode").value_or("").starts_with("sequence_mean");
    if (layers > 1 || stated) options["pooling"] = "mean";
  }
  return options;
}

constexpr ContraCodeModel kContraCodeLstm{"encoder.weight_ih", contracode_lstm_options};

constexpr std::string_view kLstmModelingFile =
#include "modeling_lstm.py.inc"
    ;

}  // namespace

Family lstm_family() {
  return {
      .name = "lstm",
      .build = build_bilstm,
      .default_layers = 2,
      .default_pooling = "hidden",
      .micro_batch_tokens = 8192,
      .is_recurrent = true,
      .foreign = {.modeling_file = kLstmModelingFile, .contracode = &kContraCodeLstm},
  };
}

}  // namespace cognate::models
