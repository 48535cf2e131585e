#include "formats/load_model.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "formats/adapted_model.h"
#include "formats/checkpoint.h"
#include "formats/import/codegen.h"
#include "formats/import/importers.h"
#include "formats/model_folder.h"
#include "formats/sentence_folder.h"

namespace cognate::formats {
namespace {

constexpr const char* kWhatIsAModel =
    "give a run folder, a checkpoint, an export, a .pth file of ContraCode or CodeGen, a Hugging Face folder or "
    "hf:owner/name";

StoredModel open_file(const fs::path& path, const LoadOptions& options) {
  StoredModel stored;
  stored.path = path.string();
  stored.contents = archives::read_tensor_file(path);
  if (import_single_file_export(stored) || import_codegen(stored, options.tokenizer) ||
      import_contracode(stored, options.tokenizer) || import_stock_weights(stored, options.tokenizer)) {
    return stored;
  }
  const std::vector<std::string>& names = stored.contents.order;
  throw InputError(
      "{} holds {}, and no encoder that Cognate knows; nothing in it was run. If it is a whole pickled module, save "
      "its "
      "state_dict(); otherwise {}",
      printable(stored.path),
      names.empty() ? "no tensors" : fmt::format("{} tensors such as {}", names.size(), printable(names[0])),
      kWhatIsAModel);
}

/// Asking for a file fetches it, if the model is on the hub.
StoredModel open_our_files(const ModelFiles& files, const LoadOptions& options) {
  if (files.has("model.safetensors")) {
    files.has_tokenizer();
    for (const std::string& module : possible_modules(files.folder())) {
      if (module != models::kKeyModule || options.encoder == "key") files.has(weights_file(module));
    }
  } else if (!files.has("model.pth")) {
    files.has("model.onnx");
  }
  StoredModel stored = open_model_folder(files.folder());
  if (files.has("modules.json")) stored.inherited.sentence_settings = read_settings_beside(files, stored).to_text();
  return stored;
}

StoredModel open_files(const ModelFiles& files, const LoadOptions& options) {
  if (files.has("config.json") && is_model_folder(files.folder())) return open_our_files(files, options);
  if (files.has(kAdapterConfigFile)) {
    throw InputError(
        "{} is an adapter of PEFT's; merge it into its base there, or give the run that it was exported from",
        printable(files.name()));
  }
  if (files.has("config.json") || files.has("modules.json")) return open_hugging_face(files, options.tokenizer);
  for (const char* name : {"t_bert.pt", "pytorch_model.bin", "model.bin"}) {
    if (!files.has(name)) continue;
    files.has_tokenizer();
    return open_file(files.folder() / name, options);
  }
  const std::string name = printable(files.name());
  if (files.is_unknown("config.json"))
    throw InputError("the cache has no config.json of {}; load it once online", name);
  if (files.has("config.yaml")) throw InputError("{}: this run has no checkpoint yet; resume it first", name);
  throw InputError("{} is not a model: it has no config.json; {}", name, kWhatIsAModel);
}

StoredModel open_folder(const fs::path& folder, const LoadOptions& options) {
  if (is_checkpoint(folder)) {
    verify_checkpoint(folder);
    return open_model_folder(folder);
  }
  if (const auto newest = newest_checkpoint(folder)) return open_model_folder(*newest);
  return open_files(ModelFiles(folder.string()), options);
}

StoredModel open_anything(const std::string& model, const LoadOptions& options) {
  if (hub::is_address(model)) return open_files(ModelFiles(model), options);
  const fs::path path = model;
  if (fs::is_directory(path)) return open_folder(path, options);
  if (!fs::exists(path)) throw InputError("{} does not exist; {}", printable(model), kWhatIsAModel);
  const fs::path folder = fs::absolute(path).parent_path();
  const bool described = path.filename() == "model.safetensors" && is_model_folder(folder);
  return described ? open_folder(folder, options) : open_file(path, options);
}

StoredModel with_base(StoredModel stored) {
  if (!stored.lora.is_on()) return stored;
  const std::string& base = stored.base.path;
  if (std::error_code error; !hub::is_address(base) && !fs::exists(base, error)) {
    throw InputError("{} holds adapters for the model {}, which is gone; put it back, or make a link to it there",
                     printable(stored.path), printable(base));
  }
  put_base_under(stored, open_anything(base, {}));
  return stored;
}

void choose_encoder(StoredModel& stored, const std::string& which) {
  if (which == "query") return;
  const auto chosen = stored.modules.find(which + "_encoder");
  if (chosen == stored.modules.end()) {
    throw InputError("{} has no {} encoder; leave out --encoder", printable(stored.path), printable(which));
  }
  std::swap(stored.modules[models::kMainModule], chosen->second);
  if (stored.lora.is_on()) std::swap(stored.adapters[models::kMainModule], stored.adapters[chosen->first]);
  stored.task = {};  // a head goes with the main encoder
}

}  // namespace

tokenize::Tokenizer load_tokenizer(const std::string& source) {
  if (!hub::is_address(source)) return tokenize::Tokenizer::load(source);
  const ModelFiles files(source);
  const std::string within = files.has_tokenizer() ? "" : read_sentence_folder(files).within;
  if (!files.has_tokenizer(within)) {
    throw InputError("{} has no tokenizer.json, vocab.json, vocab.txt or tokenizer.model; give one that has",
                     printable(source));
  }
  return tokenize::Tokenizer::load(files.folder() / within);
}

StoredModel open_checkpoint(const fs::path& folder) { return with_base(open_model_folder(folder)); }

StoredModel open_model(const std::string& model, const LoadOptions& options) {
  StoredModel stored = with_base(open_anything(model, options));
  choose_encoder(stored, options.encoder);
  if (!stored.tokenizer) return stored;
  if (options.refuse_other_tokenizer && !options.tokenizer.empty() && stored.type != kCodeGenType &&
      !stored.tokenizer->comes_from(load_tokenizer(options.tokenizer))) {
    throw InputError("{} is not the tokenizer that {} was trained with, which it carries; leave it out",
                     printable(options.tokenizer), printable(stored.path));
  }
  if (stored.tokenizer->vocab_size() > stored.vocab_size()) {
    stored.tokenizer_problem =
        fmt::format("{} has {} embeddings, but the tokenizer has {} pieces; use its own tokenizer",
                    printable(stored.path), stored.vocab_size(), stored.tokenizer->vocab_size());
    stored.tokenizer.reset();
  } else if (!stored.is_ours() && stored.tokenizer->vocab_size() < stored.vocab_size() * 9 / 10) {
    spdlog::warn("{} has {} embeddings, but the tokenizer has only {} pieces; check that it is the model's, and whole",
                 printable(stored.path), stored.vocab_size(), stored.tokenizer->vocab_size());
  }
  return stored;
}

models::Model load_model(const StoredModel& stored) {
  models::Model model(stored.description());
  WeightReader reader(stored);
  reader.read(models::kMainModule, model.encoder());
  if (!stored.is_ours()) reader.log_report();
  return model;
}

models::Model load_adapted_model(const StoredModel& stored) {
  if (!stored.lora.is_on()) {
    throw InputError("{} has no adapters; train with lora.rank, or choose another format", printable(stored.path));
  }
  models::Description description = stored.description();
  description.options.lora = stored.lora;
  models::Model model(std::move(description));
  WeightReader reader(stored);
  reader.read(models::kMainModule, model.encoder());
  reader.read_adapters(models::kMainModule, model.encoder());
  return model;
}

models::Model load_model(const std::string& model, const LoadOptions& options) {
  return load_model(open_model(model, options));
}

}  // namespace cognate::formats
