#include "models/model.h"

#include <utility>

namespace cognate::models {

Model::Model(Description description) : description_(std::move(description)) {
  encoder_ = &add_encoder(kMainModule);
  compute_.micro_batch_tokens = description_.options.family().micro_batch_tokens;
}

Encoder& Model::text_encoder() const {
  const auto own = modules_.find(kTextModule);
  return own == modules_.end() ? *encoder_ : dynamic_cast<Encoder&>(*own->second);
}

nn::Tensors Model::encoder_bodies() const {
  nn::Tensors tensors;
  for (const auto& [module, part] : modules_) {
    if (module != kMainModule && module != kTextModule) continue;
    for (const auto& [name, tensor] : part->named_parameters()) {
      if (!name.starts_with(kProjectionHead)) tensors.push_back(tensor);
    }
  }
  return tensors;
}

Encoder& Model::add_encoder(const std::string& name) {
  return adopt(name, std::make_unique<Encoder>(description_.options, description_.embedding_rows(), encoder_));
}

void Model::record_task_modules() {
  description_.task.modules.clear();
  for (const auto& entry : modules_) {
    if (entry.first != kMainModule) description_.task.modules.push_back(entry.first);
  }
}

void Model::set_compute(const nn::Compute& compute) {
  compute_ = compute;
  compute_.counts_padding = compute.device.is_cuda() && description_.options.family().is_recurrent;
  for (const auto& entry : modules_) nn::move_to(entry.second->named_parameters(), compute.device);
  nn::move_to(encoder_->frozen(), compute.device);
}

}  // namespace cognate::models
