// The files that make a folder of transformers' one of sentence-transformers'.

#include <ATen/ATen.h>
#include <spdlog/spdlog.h>

#include "formats/export/exporters.h"
#include "formats/safetensors.h"
#include "formats/sentence_folder.h"
#include "models/stock/stock_options.h"
#include "nn/pooling.h"

namespace cognate::formats {
namespace {

/// Gives the folder's name.
std::string list_module(Json& modules, const std::string& type) {
  std::string path = modules.empty() ? "" : fmt::format("{}_{}", modules.size(), type);
  modules.push_back({{"idx", modules.size()},
                     {"name", std::to_string(modules.size())},
                     {"path", path},
                     {"type", "sentence_transformers.models." + type}});
  return path;
}

void write_pooling(const Exported& model, bool include_prompt, const fs::path& folder) {
  const models::ModelOptions& options = model.description.options;
  const std::string mode = sentence_pooling(options);
  Json pooling{{"word_embedding_dimension",
                pools_itself(options) ? model.encoder.output_width(options.pooling) : model.encoder.state_width()}};
  for (const nn::Pooling& one : nn::all_poolings()) {
    if (!one.sentence_key.empty()) pooling[one.sentence_key] = one.name == mode;
  }
  if (!include_prompt) pooling["include_prompt"] = false;
  make_folder(folder);
  write_new_file(folder / "config.json", to_text(pooling));
}

void write_dense(const Exported& model, size_t index, const nn::Dense::Shape& shape, const fs::path& folder) {
  const std::string prefix = fmt::format("{}{}.", models::kDenseLayers, index);
  nn::NamedTensors own;
  for (const auto& [name, tensor] : model.encoder.frozen().empty() ? model.weights : model.encoder.frozen()) {
    if (name.starts_with(prefix)) own.push_back({name.substr(prefix.size()), tensor});
  }
  make_folder(folder);
  write_safetensors(folder / "model.safetensors", own);
  write_new_file(folder / "config.json",
                 to_text({{"in_features", own.front().tensor.size(1)},
                          {"out_features", shape.width},
                          {"bias", shape.has_bias},
                          {"activation_function", shape.has_tanh ? kTanhClass : kIdentityClass}}));
}

}  // namespace

void write_sentence_folder(const Exported& model, const fs::path& folder) {
  const models::ModelOptions& options = model.description.options;
  SentenceSettings settings = SentenceSettings::from_text(model.description.inherited.sentence_settings);
  if (pools_itself(options) && !settings.include_prompt) settings.lost.emplace_back("include_prompt");
  for (const std::string& what : settings.lost) {
    spdlog::warn("this export lacks something that its source had in sentence-transformers: {}", printable(what));
  }
  if (!settings.config.empty()) write_new_file(folder / kSentenceConfigFile, to_text(settings.config));
  Json transformer{{"max_seq_length", model.description.max_length}, {"do_lower_case", false}};
  if (pools_itself(options)) transformer["config_args"] = {{"repeat_pooled", true}};
  write_new_file(folder / kTransformerConfigFile, to_text(transformer));

  Json modules = Json::array();
  list_module(modules, "Transformer");
  write_pooling(model, settings.include_prompt, folder / list_module(modules, "Pooling"));
  const std::vector<nn::Dense::Shape> dense = options.own.get<models::StockOptions>().dense_shapes();
  for (size_t i = 0; i < dense.size(); ++i) write_dense(model, i, dense[i], folder / list_module(modules, "Dense"));
  if (settings.normalize) list_module(modules, "Normalize");  // which has no files
  write_new_file(folder / kModulesFile, to_text(modules));
}

}  // namespace cognate::formats
