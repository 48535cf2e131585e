#include "models/kinds.h"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace cognate::models {

std::unique_ptr<Encoder> make_transformer(const ModelOptions& options, int64_t vocab_size);
std::unique_ptr<Encoder> make_bilstm(const ModelOptions& options, int64_t vocab_size);
std::unique_ptr<Encoder> make_bert(const ModelOptions& options, int64_t vocab_size);

constexpr std::array kKinds{
    EncoderKind{"transformer", 6, false, 2048, "embedding.weight", make_transformer},
    EncoderKind{"lstm", 2, true, 8192, "embedding.weight", make_bilstm},
    EncoderKind{"bert", 12, false, 2048, "embeddings.word_embeddings.weight", make_bert},
};

std::vector<std::string> encoder_kind_names() {
  std::vector<std::string> names;
  names.reserve(kKinds.size());
  for (const EncoderKind& kind : kKinds) names.emplace_back(kind.name);
  return names;
}

const EncoderKind& encoder_kind(std::string_view name) {
  const auto* found = std::ranges::find(kKinds, name, &EncoderKind::name);
  if (found == kKinds.end()) throw std::logic_error("no encoder kind is called " + std::string(name));
  return *found;
}

}  // namespace cognate::models
