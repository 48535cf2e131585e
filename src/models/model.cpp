#include "models/model.h"

#include <utility>

#include "base/error.h"
#include "models/decoders/decoder.h"
#include "models/heads/link_head.h"
#include "models/heads/type_head.h"

namespace cognate::models {

Model::Model(Description description)
    : description_(std::move(description)), encoder_(&add_encoder(kMainModule)), text_encoder_(encoder_) {
  compute_.micro_batch_tokens = description_.options.family().micro_batch_tokens;
  const TaskShape& task = description_.task;
  if (task.has_text_encoder()) text_encoder_ = &add_encoder(kTextModule);
  if (task.head == Head::kLink) add(LinkHead::kName, std::make_unique<LinkHead>(*encoder_, task));
  if (task.head == Head::kTypes) add(TypeHead::kName, std::make_unique<TypeHead>(*encoder_, task));
  if (!task.has_decoder()) return;
  if (description_.tokenizer.roles().after.empty()) {
    throw InputError("the tokenizer has no marker such as </s> to end a text, which a decoder needs; use another");
  }
  add(Decoder::kName, make_decoder(*encoder_, task.decoder));
}

std::vector<at::Tensor> Model::encoder_bodies() const {
  std::vector<at::Tensor> tensors;
  for (const auto& [module, part] : modules_) {
    if (module != kMainModule && module != kTextModule) continue;
    for (const auto& [name, tensor] : part->named_parameters()) {
      if (!name.starts_with(kProjectionHead)) tensors.push_back(tensor);
    }
  }
  return tensors;
}

void Model::set_compute(const Compute& compute) {
  compute_ = compute;
  compute_.counts_padding = compute.device.is_cuda() && description_.options.family().is_recurrent;
  for (const auto& entry : modules_) move_to(entry.second->named_parameters(), compute.device);
}

Encoder& Model::add_encoder(const std::string& name) {
  const ModelOptions& options = description_.options;
  return add(name, options.family().make(options, description_.embedding_rows()));
}

}  // namespace cognate::models
