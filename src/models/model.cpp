#include "models/model.h"

#include <utility>

#include "models/languages.h"
#include "tokenize/codegen/code_tokens.h"

namespace cognate::models {

tokenize::Encoded Description::encode(std::string_view text, std::string_view language, int64_t length, double alpha,
                                      Random random) const {
  const bool needs_language = options.family().languages != nullptr || tokenizer.kind() == tokenize::kCodeGenKind;
  if (language.empty() && needs_language) language = tokenize::guess_language(text);
  tokenize::Encoded encoded = tokenizer.sample(text, length, alpha, random, code_language(language));
  set_language(encoded.ids, language);
  return encoded;
}

void Description::set_language(data::Tokens& ids, std::string_view language) const {
  const auto languages = options.family().languages;
  data::set_language(ids, languages == nullptr ? 0 : find_language(languages(options), language).value_or(0));
}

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
