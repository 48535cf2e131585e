#include "models/model.h"

#include <utility>

#include "models/kinds.h"

namespace cognate::models {

Model::Model(Description description) : description_(std::move(description)), encoder_(&add_encoder(kMainModule)) {}

Encoder& Model::add_encoder(const std::string& name) {
  const ModelOptions& options = description_.options;
  auto made = encoder_kind(options.kind).make(options, description_.tokenizer.vocab_size());
  Encoder& added = *made;
  modules_[name] = std::move(made);
  return added;
}

}  // namespace cognate::models
