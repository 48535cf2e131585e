#include "models/model_options.h"

#include <spdlog/fmt/ranges.h>

#include <cmath>

#include "nn/pooling.h"

namespace cognate::models {
namespace {

void declare_pooling(ModelOptions& options, Section section) {
  std::vector<std::string> choices{"auto"};
  std::vector<std::string> meanings;
  for (const nn::Pooling& pooling : nn::all_poolings()) {
    choices.emplace_back(pooling.name);
    meanings.push_back(fmt::format("`{}` is {}", pooling.name, pooling.help));
  }
  section
      .add("pooling", &options.pooling,
           fmt::format("How token states become one vector: {}. `auto` is `hidden` for the LSTM, `last` for Llama and "
                       "Qwen, `cls` for XLM, and otherwise `mean`.",
                       fmt::join(meanings, ", ")))
      .choices(choices)
      .fixed();
  section.check({"pooling", "kind"}, [&options]() -> std::string {
    const nn::Pooling* pooling = nn::find_pooling(options.pooling);
    if (pooling == nullptr || !pooling->uses_final_states || options.family().is_recurrent) return "";
    return fmt::format("model.pooling is {}, but a {} has no final states; try mean", options.pooling, options.kind);
  });
}

std::string describe_default_layers() {
  std::vector<std::string> defaults;
  for (const Family* family : all_families())
    defaults.push_back(fmt::format("{} for `{}`", family->default_layers, family->name));
  return fmt::format("The number of layers. `auto` is {}.", fmt::join(defaults, ", "));
}

}  // namespace

void ModelOptions::declare(Section section) {
  section.add("kind", &kind, "The encoder.").choices(family_names()).fixed();
  section.add("width", &width, "The size of a token's embedding and state; for the LSTM, of each direction's.")
      .range(2, kMaxWidth)
      .fixed();
  section.check({"width", "kind"}, [this]() -> std::string {
    if (width % 2 == 0 || !family().has_sinusoids) return "";
    return fmt::format("model.width is {}, but the position signal needs an even width; try {}", width, width + 1);
  });
  section.add("layers", &layers, describe_default_layers()).range(1, 256).fixed();
  section.add("dropout", &dropout, "The rate at every place where PyTorch's layers have dropout.")
      .range(0, 1)
      .below_most();
  declare_pooling(*this, section);
  section
      .add("projection", &projection,
           "The output width of the projection head. With 0 there is none, and the loss sees the pooled vector; that "
           "is the default in fine-tuning, unless the encoder is frozen.")
      .range(0, kMaxWidth)
      .fixed();
  section
      .add("embedding_std", &embedding_std,
           "The standard deviation of the initial embeddings. `auto` is 1 / √width, which learns faster than "
           "PyTorch's 1. From `bert` to `qwen3` it is that of every matrix, and `auto` is 0.02.")
      .range(0)
      .fixed();
  declare_own_options(all_families(), *this, section);
}

void ModelOptions::resolve(int64_t max_length) {
  const Family& facts = family();
  if (!layers) layers = facts.default_layers;
  if (!embedding_std) embedding_std = facts.default_std > 0 ? facts.default_std : 1 / std::sqrt(width);
  if (pooling == "auto") pooling = facts.default_pooling;
  auto& attention = own.get<AttentionOptions>();
  attention.feed_forward = attention.inner_width(width);
  if (facts.resolve != nullptr) facts.resolve(*this, max_length);
}

InputRules ModelOptions::input_rules() const {
  return family().input_rules == nullptr ? InputRules() : family().input_rules(*this);
}

void AttentionOptions::declare(ModelOptions& options, Section section) {
  auto& own = options.own.get<AttentionOptions>();
  section.add("heads", &own.heads, "Attention heads. Must divide the width.").range(1, kMaxWidth).fixed();
  section.add("feed_forward", &own.feed_forward, "The inner width of each layer; `auto` is 4 times the width.")
      .range(1, 4 * kMaxWidth)
      .fixed();
  section.check({"heads", "width"}, [&heads = own.heads, &width = options.width]() -> std::string {
    if (width % heads == 0) return "";
    int64_t nearest = 1;
    for (int64_t other = 1; other <= width; ++other) {
      if (width % other == 0 && std::abs(other - heads) <= std::abs(nearest - heads)) nearest = other;
    }
    return fmt::format("model.heads is {}, which does not divide model.width ({}); try {}", heads, width, nearest);
  });
}

}  // namespace cognate::models
