#include "models/model_options.h"

#include <spdlog/fmt/fmt.h>

#include <cmath>

#include "models/kinds.h"

namespace cognate::models {

void ModelOptions::declare(Section section) {
  constexpr int64_t kMaxWidth = 16384;
  section.add("kind", &kind, "The encoder.").choices(encoder_kind_names()).fixed();
  section.add("width", &width, "The size of a token's embedding and state; for the LSTM, of each direction's.")
      .range(2, kMaxWidth)
      .fixed();
  section.add("layers", &layers, "`auto` is 6 for the Transformer and 2 for the LSTM.").range(1, 256).fixed();
  section.add("heads", &heads, "Attention heads. Must divide the width.")
      .range(1, kMaxWidth)
      .only_for("kind", {"transformer"})
      .fixed();
  section.add("feed_forward", &feed_forward, "The inner width of each layer; `auto` is 4 times the width.")
      .range(1, 4 * kMaxWidth)
      .only_for("kind", {"transformer"})
      .fixed();
  section.add("dropout", &dropout, "The rate at every place where PyTorch's layers have dropout.")
      .range(0, 1)
      .below_most();
  section
      .add("pooling", &pooling,
           "How token states become one vector: their mean, their maximum, that of `<s>`, or the LSTM's final states. "
           "`auto` is `mean` for the Transformer and `hidden` for the LSTM.")
      .choices({"auto", "mean", "max", "cls", "hidden"})
      .fixed();
  section.add("projection", &projection, "The output width of the projection head.").range(1, kMaxWidth).fixed();
  section
      .add("embedding_std", &embedding_std,
           "The standard deviation of the initial embeddings. `auto` is 1 / √width, which learns faster than "
           "PyTorch's 1.")
      .range(0)
      .fixed();

  section.check({"width"}, [this]() -> std::string {
    if (width % 2 == 0) return "";
    return fmt::format("model.width is {}, but the position signal needs an even width; try {}", width, width + 1);
  });
  section.check({"heads", "width", "kind"}, [this]() -> std::string {
    if (kind != "transformer" || width % heads == 0) return "";
    int64_t nearest = 1;
    for (int64_t other = 1; other <= width; ++other) {
      if (width % other == 0 && std::abs(other - heads) <= std::abs(nearest - heads)) nearest = other;
    }
    return fmt::format("model.heads is {}, which does not divide model.width ({}); try {}", heads, width, nearest);
  });
  section.check({"pooling", "kind"}, [this]() -> std::string {
    if (pooling != "hidden" || encoder_kind(kind).has_final_states) return "";
    return fmt::format("model.pooling is hidden, but a {} has no final states; try mean", kind);
  });
}

void ModelOptions::resolve() {
  const EncoderKind& facts = encoder_kind(kind);
  if (!layers) layers = facts.default_layers;
  if (!feed_forward) feed_forward = 4 * width;
  if (!embedding_std) embedding_std = 1 / std::sqrt(width);
  if (pooling == "auto") pooling = facts.has_final_states ? "hidden" : "mean";
}

}  // namespace cognate::models
