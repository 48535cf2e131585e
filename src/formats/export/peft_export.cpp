// The adapters alone, in a folder that PEFT, transformers and sentence-transformers put on their base.

#include <ATen/ATen.h>

#include <set>

#include <spdlog/spdlog.h>
#include "formats/export/exporters.h"
#include "formats/model_folder.h"
#include "formats/safetensors.h"
#include "hub/repository.h"

namespace cognate::formats {
namespace {

Json describe_for_peft(const models::Description& description, const std::set<std::string>& targets) {
  const models::LoraOptions& lora = description.options.lora;
  Json config{{"peft_type", "LORA"},
              {"task_type", "FEATURE_EXTRACTION"},
              {"base_model_name_or_path", description.base.path},
              {"r", lora.rank},
              {"lora_alpha", lora.scale() * static_cast<double>(lora.rank)},
              {"target_modules", targets},
              {"inference_mode", true}};
  if (const std::string& base = description.base.path; hub::is_address(base)) {
    const size_t name = base.find(':') + 1;
    const size_t at = base.find('@');
    config["base_model_name_or_path"] = base.substr(name, at == std::string::npos ? at : at - name);
    if (at != std::string::npos) config["revision"] = base.substr(at + 1);
  } else if (!fs::exists(fs::path(base) / "config.json") || is_model_folder(base)) {
    spdlog::warn("PEFT cannot load the base {}; give it a huggingface export of that", printable(base));
  }
  return config;
}

}  // namespace

void write_peft(const Exported& model, const fs::path& folder) {
  const auto convert = model.description.options.family().foreign.stock->adapters_for_peft;
  nn::NamedTensors adapters;
  std::set<std::string> targets;
  for (const nn::NamedTensor& ours : model.weights) {
    if (!nn::is_adapter(ours.name)) continue;
    for (const auto& [name, tensor] : convert == nullptr ? nn::NamedTensors{ours} : convert(ours)) {
      adapters.push_back({"base_model.model." + name, tensor});
      targets.insert(name.substr(0, name.size() - nn::kAdapterIn.size()));
    }
  }
  write_safetensors(folder / "adapter_model.safetensors", adapters);
  write_new_file(folder / kAdapterConfigFile, to_text(describe_for_peft(model.description, targets)));
  write_tokenizer_files(model.description, folder);
  write_sentence_folder(model, folder);
}

}  // namespace cognate::formats
