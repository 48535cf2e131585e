#include "formats/export/export_model.h"

#include <ATen/ATen.h>
#include <spdlog/fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>

#include "archives/torch_writer.h"
#include "formats/export/earlier_export.h"
#include "formats/export/exporters.h"
#include "formats/model_folder.h"
#include "formats/safetensors.h"
#include "formats/sentence_settings.h"
#include "formats/stored_tensors.h"

namespace cognate::formats {
namespace {

void write_safetensors_folder(const Exported& model, const fs::path& folder) {
  write_description(model.description, folder);
  write_safetensors(folder / "model.safetensors", model.weights);
  for (const auto& [name, weights] : model.heads) write_safetensors(folder / weights_file(name), weights);
}

/// As ContraCode's pretraining saves, so that its fine-tuning scripts start from it.
void write_pytorch(const Exported& model, const fs::path& file) {
  const models::ModelOptions& options = model.description.options;
  archives::TorchWriter writer(file);
  writer.open_dict("model_state_dict");
  for (const auto& [name, tensor] : model.weights) {
    writer.add_tensor("encoder_q." + name, element_type_of(tensor), tensor.sizes(), raw_bytes(tensor));
  }
  writer.close_dict();
  writer.add_integer("epoch", 0);
  writer.add_integer("global_step", model.step);
  writer.open_dict("config");
  writer.add_text("encoder_type", options.kind);
  writer.add_text("pooling", options.pooling);
  writer.add_integer("d_model", options.width);
  writer.add_integer("n_encoder_layers", *options.layers);
  writer.add_integer("d_rep", options.projection);
  writer.add_integer("max_length", model.description.max_length);
  writer.add_real("dropout", options.dropout);
  if (const Json keys = describe(options); keys.contains("heads")) {
    writer.add_integer("n_head", keys.at("heads").get<int64_t>());
    writer.add_integer("d_ff", keys.at("feed_forward").get<int64_t>());
  }
  writer.close_dict();
  for (const auto& [name, text] : describe_in_notes(model.description, kModelVersion)) writer.add_text(name, text);
  writer.finish();
}

struct ExportFormat {
  std::string_view name;
  void (*write)(const Exported&, const fs::path&);
  std::vector<std::string> extensions;  // none if it writes a folder
};

const std::array kExportFormats{
    ExportFormat{"safetensors", write_safetensors_folder, {}},
    ExportFormat{"pytorch", write_pytorch, {".pth", ".pt", ".bin", ".ckpt"}},
    ExportFormat{"huggingface", write_hugging_face, {}},
    ExportFormat{"onnx", write_onnx, {".onnx"}},
    ExportFormat{"gguf", write_gguf, {".gguf"}},
    ExportFormat{"peft", write_peft, {}},
};

/// Beside a PyTorch, ONNX or GGUF file, for programs that do not look inside it.
void write_companions(const models::Description& description, const fs::path& folder) {
  write_description(description, folder);
  const auto json = description.tokenizer.to_json(description.max_length);
  if (description.tokenizer.kind() == tokenize::kCodeGenKind) {
    spdlog::warn("only Cognate reads this tokenizer.json; other programs need CodeGen's own tokenizer for the ids");
    return;
  }
  if (!json) {
    spdlog::warn(
        "only a unigram SentencePiece model can be written as a tokenizer.json; use tokenizer.model with "
        "sentencepiece");
    return;
  }
  write_file_atomically(folder / "tokenizer.json", *json);
  write_tokenizer_config(description, folder);
}

/// Says where the export will not behave as the model that it came from.
void announce_differences(const models::Description& description, const std::string& format) {
  const models::Inherited& inherited = description.inherited;
  if (inherited.max_length > description.max_length) {
    spdlog::warn(
        "the export cuts inputs at {0} tokens, but the model that it came from took {1}; --max-length {1} restores "
        "that",
        description.max_length, inherited.max_length);
  }
  const std::vector<std::string> settings = SentenceSettings::from_text(inherited.sentence_settings).in_effect();
  if (settings.empty() || format == "huggingface" || format == "peft") return;
  spdlog::info("these settings of sentence-transformers are recorded, but only a huggingface export applies them: {}",
               fmt::join(settings, ", "));
}

nn::NamedTensors weights_to_export(const nn::Module& module, bool half) {
  nn::NamedTensors weights;
  for (const auto& [name, tensor] : module.named_parameters()) {
    weights.push_back({name, tensor.detach().to(at::kCPU, half ? at::kHalf : at::kFloat).contiguous()});
    if (half && weights.back().tensor.isinf().any().item<bool>()) {
      throw InputError("{} has values beyond the range of fp16; export in fp32", name);
    }
  }
  return weights;
}

}  // namespace

void export_model(const models::Model& model, const ExportOptions& options, const fs::path& path) {
  const auto* format = std::ranges::find(kExportFormats, options.format, &ExportFormat::name);
  if (format == kExportFormats.end()) throw std::logic_error("no export format is called " + options.format);
  if (options.int8 && options.format != "onnx" && options.format != "gguf") {
    throw InputError(
        "only onnx and gguf take int8; choose one of those with --format, or export in fp32 and give "
        "--precision int8 to embed, search or clones");
  }
  if (options.int8 && model.encoder().layer_weights().empty())
    throw InputError("the precision is int8, which an LSTM does not have; use fp32 or fp16");
  const std::vector<std::string>& extensions = format->extensions;
  const bool one_file = std::ranges::count(extensions, path.extension().string()) > 0 && !fs::is_directory(path);
  const fs::path target = replaceable_target(path, one_file);
  const models::Description& description = model.description();
  Exported exported{description, model.encoder(), weights_to_export(model.encoder(), options.half), options.step,
                    {},          options.int8};
  for (const auto& [name, module] : model.modules()) {
    if (name != models::kMainModule) exported.heads[name] = weights_to_export(*module, options.half);
  }
  Staged staged(target);
  if (!one_file) make_folder(staged.path());
  if (one_file || extensions.empty()) {
    format->write(exported, staged.path());
  } else {
    format->write(exported, staged.path() / ("model" + extensions[0]));
    write_companions(description, staged.path());
  }
  if (!one_file) list_files_in_config(staged.path());
  replaceable_target(target, one_file);  // a file may have come meanwhile
  staged.commit();
  announce_differences(description, options.format);
}

}  // namespace cognate::formats
