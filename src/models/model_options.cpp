#include "models/model_options.h"

#include <spdlog/fmt/fmt.h>

#include <cmath>

namespace cognate::models {

void ModelOptions::declare(Section section) {
  constexpr int64_t kMaxWidth = 16384;
  const auto taking = [](std::string_view key) {
    return family_names([&](const Family& one) { return std::ranges::count(one.keys, key) > 0; });
  };
  section.add("kind", &kind, "The encoder.").choices(family_names()).fixed();
  section.add("width", &width, "The size of a token's embedding and state; for the LSTM, of each direction's.")
      .range(2, kMaxWidth)
      .fixed();
  section.add("layers", &layers, "`auto` is 6 for the Transformer, 2 for the LSTM and 12 for BERT.")
      .range(1, 256)
      .fixed();
  section.add("heads", &heads, "Attention heads. Must divide the width.")
      .range(1, kMaxWidth)
      .only_for("kind", taking("heads"))
      .fixed();
  section.add("feed_forward", &feed_forward, "The inner width of each layer; `auto` is 4 times the width.")
      .range(1, 4 * kMaxWidth)
      .only_for("kind", taking("feed_forward"))
      .fixed();
  section.add("dropout", &dropout, "The rate at every place where PyTorch's layers have dropout.")
      .range(0, 1)
      .below_most();
  section
      .add("pooling", &pooling,
           "How token states become one vector: their mean, their maximum, that of `<s>`, or the LSTM's final states. "
           "`auto` is `hidden` for the LSTM, and otherwise `mean`.")
      .choices({"auto", "mean", "max", "cls", "hidden"})
      .fixed();
  section
      .add("projection", &projection,
           "The output width of the projection head. With 0 there is none, and the loss sees the pooled vector; that "
           "is the default in fine-tuning, unless the encoder is frozen.")
      .range(0, kMaxWidth)
      .fixed();
  section
      .add("embedding_std", &embedding_std,
           "The standard deviation of the initial embeddings. `auto` is 1 / √width, which learns faster than "
           "PyTorch's 1. For BERT it is that of every matrix, and `auto` is 0.02.")
      .range(0)
      .fixed();
  const auto add_own = [&](const char* name, Option::Field field, const char* help) -> Option& {
    return section.add(name, field, help).only_for("kind", taking(name)).fixed();
  };
  constexpr int64_t kMaxRows = 1 << 20;
  add_own("unattended_id", &unattended_id,
          "Tokens with this id are never attended to, and `max` pooling leaves them out. ContraCode's models have 0.")
      .range(-1, kMaxRows);
  add_own("activation", &activation, "`gelu_new` is the approximation with tanh.")
      .choices({"gelu", "gelu_new", "relu"});
  add_own("norm_eps", &norm_eps, "Added to the variance in each layer norm.").range(0, 1);
  add_own("positions", &positions, "Rows of the position table; `auto` is as many as `data.max_length` needs.")
      .range(3, kMaxRows);
  add_own(
      "position_padding_id", &position_padding_id,
      "RoBERTa's positions count on from this id, and pass over its tokens. With -1 they count from 0, as BERT's do.")
      .range(-1, kMaxRows);
  add_own("token_types", &token_types, "Rows of the token type table, of which only the first is used.").range(1, 1024);

  section.check({"width", "kind"}, [this]() -> std::string {
    if (width % 2 == 0 || family().learns_positions) return "";
    return fmt::format("model.width is {}, but the position signal needs an even width; try {}", width, width + 1);
  });
  section.check({"heads", "width", "kind"}, [this]() -> std::string {
    if (family().is_recurrent || width % heads == 0) return "";
    int64_t nearest = 1;
    for (int64_t other = 1; other <= width; ++other) {
      if (width % other == 0 && std::abs(other - heads) <= std::abs(nearest - heads)) nearest = other;
    }
    return fmt::format("model.heads is {}, which does not divide model.width ({}); try {}", heads, width, nearest);
  });
  section.check({"pooling", "kind"}, [this]() -> std::string {
    if (pooling != "hidden" || family().is_recurrent) return "";
    return fmt::format("model.pooling is hidden, but a {} has no final states; try mean", kind);
  });
  section.check({"positions", "position_padding_id"}, [this]() -> std::string {
    return longest_input() >= 3
               ? ""
               : fmt::format("model.positions is {}, which leaves no room for text; raise it", *positions);
  });
}

void ModelOptions::resolve() {
  const Family& facts = family();
  if (!layers) layers = facts.default_layers;
  if (!feed_forward) feed_forward = 4 * width;
  if (!embedding_std) embedding_std = facts.default_std > 0 ? facts.default_std : 1 / std::sqrt(width);
  if (!positions && facts.learns_positions) positions = 512 + position_padding_id + 1;
  if (pooling == "auto") pooling = facts.is_recurrent ? "hidden" : "mean";
}

int64_t ModelOptions::longest_input() const { return positions ? *positions - position_padding_id - 1 : INT64_MAX; }

}  // namespace cognate::models
