// A folder that transformers and sentence-transformers load.

#include <ATen/ATen.h>

#include <algorithm>

#include "formats/export/exporters.h"
#include "formats/model_folder.h"
#include "formats/safetensors.h"
#include "models/stock/stock_options.h"
#include "nn/pooling.h"

namespace cognate::formats {
namespace {

constexpr std::string_view kModelingBase =
#include "modeling_base.py.inc"
    ;

void check_has_python_form(const models::ModelOptions& options) {
  const models::ForeignFiles& foreign = options.family().foreign;
  if (foreign.stock == nullptr && foreign.modeling_file.empty()) {
    throw InputError("transformers has no form of a {} encoder; choose another format", options.kind);
  }
  const nn::Pooling& pooling = *nn::find_pooling(options.pooling);
  if (!pooling.in_modeling_file || (pooling.sentence_key.empty() && foreign.stock != nullptr)) {
    throw InputError("sentence-transformers has no pooling {}; choose another with --pool, or another format",
                     options.pooling);
  }
}

/// A family's file imports the base class. An export has both in one file.
std::string with_modeling_base(std::string_view file) {
  return fmt::format("{}\n\n{}", kModelingBase, file.substr(file.find("\nclass ") + 1));
}

Json write_stock_model(const Exported& model, const fs::path& folder) {
  const models::StockModel& stock = *model.description.options.family().foreign.stock;
  nn::NamedTensors body;
  nn::NamedTensors head;
  for (const auto& weight : model.weights) {
    if (!weight.name.starts_with(models::kDenseLayers))
      (weight.name.starts_with(models::kProjectionHead) ? head : body).push_back(weight);
  }
  if (stock.missing_weights != nullptr)
    std::ranges::move(stock.missing_weights(model.description, model.weights[0].tensor), std::back_inserter(body));
  write_safetensors(folder / "model.safetensors", body);
  if (!head.empty()) write_safetensors(folder / kProjectionFile, head);
  return stock.config_from(model.description);
}

Json write_custom_model(const Exported& model, const fs::path& folder) {
  write_safetensors(folder / "model.safetensors", model.weights);
  write_new_file(folder / "modeling_cognate.py",
                 with_modeling_base(model.description.options.family().foreign.modeling_file));
  return {
      {"model_type", kOurKey},
      {"architectures", Json::array({"CognateModel"})},
      {"auto_map", {{"AutoConfig", "modeling_cognate.CognateConfig"}, {"AutoModel", "modeling_cognate.CognateModel"}}},
      {"hidden_size", model.encoder.state_width()},
      {"vocab_size", model.description.embedding_rows()}};
}

}  // namespace

void write_tokenizer_files(const models::Description& description, const fs::path& folder) {
  const tokenize::Tokenizer& tokenizer = description.tokenizer;
  const auto json = tokenizer.to_json(description.max_length);
  if (!json) {
    throw InputError("only a unigram SentencePiece model can be written as a tokenizer.json; use another format");
  }
  write_new_file(folder / "tokenizer.json", *json);
  if (tokenizer.kind() == "sentencepiece") write_new_file(folder / tokenizer.file_name(), tokenizer.serialized());
  write_tokenizer_config(description, folder);
}

void write_tokenizer_config(const models::Description& description, const fs::path& folder) {
  const tokenize::Tokenizer& tokenizer = description.tokenizer;
  const bool sentencepiece = tokenizer.kind() == "sentencepiece";
  Json config{{"tokenizer_class", "PreTrainedTokenizerFast"},  // which takes tokenizer.json as it is
              {"model_max_length", description.max_length},
              {"model_input_names", Json::array({"input_ids", "attention_mask"})},
              {"split_special_tokens", sentencepiece}};  // there, text that spells one stays text
  const tokenize::Roles& roles = tokenizer.roles();
  const int32_t start = roles.before.empty() ? -1 : roles.before.front();
  const int32_t end = roles.after.empty() ? -1 : roles.after.back();
  for (const auto& [role, id] : {std::pair{"bos_token", start},
                                 {"cls_token", start},
                                 {"eos_token", end},
                                 {"sep_token", end},
                                 {"unk_token", roles.unknown},
                                 {"mask_token", roles.mask},
                                 {"pad_token", tokenizer.filler()}}) {
    if (id >= 0) config[role] = tokenizer.piece(id);
  }
  write_new_file(folder / "tokenizer_config.json", to_text(config));
}

void write_hugging_face(const Exported& model, const fs::path& folder) {
  check_has_python_form(model.description.options);
  write_tokenizer_files(model.description, folder);
  write_sentence_folder(model, folder);
  const bool is_stock = model.description.options.family().foreign.stock != nullptr;
  Json config = is_stock ? write_stock_model(model, folder) : write_custom_model(model, folder);
  config["torch_dtype"] = model.weights[0].tensor.scalar_type() == at::kHalf ? "float16" : "float32";
  config[kOurKey] = describe(model.description);
  write_new_file(folder / "config.json", to_text(config));
}

}  // namespace cognate::formats
