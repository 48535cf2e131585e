#include "models/model.h"

#include <utility>

#include "models/kinds.h"

namespace cognate::models {

Model::Model(Description description) : description_(std::move(description)), encoder_(&add_encoder(kMainModule)) {
  compute_.micro_batch_tokens = encoder_kind(description_.options.kind).micro_batch_tokens;
}

void Model::set_compute(const Compute& compute) {
  compute_ = compute;
  compute_.counts_padding = compute.device.is_cuda() && description_.options.kind == "lstm";
  for (const auto& entry : modules_) move_to(entry.second->named_parameters(), compute.device);
}

Encoder& Model::add_encoder(const std::string& name) {
  const ModelOptions& options = description_.options;
  return add(name, encoder_kind(options.kind).make(options, description_.embedding_rows()));
}

}  // namespace cognate::models
