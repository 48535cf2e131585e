#include "formats/model_folder.h"

#include <charconv>
#include <utility>

#include "base/hash.h"
#include "data/data_options.h"
#include "formats/adapted_model.h"
#include "formats/checkpoint.h"
#include "formats/safetensors.h"
#include "formats/sentence_settings.h"
#include "formats/task_description.h"

namespace cognate::formats {
namespace {

constexpr std::string_view kModelFormat = "cognate-model";
constexpr const char* kConfigFile = "config.json";
constexpr const char* kSourceLengthKey = "source_max_length";
constexpr const char* kSentenceKey = "sentence_transformers";
constexpr const char* kHexModelNote = "tokenizer.model.hex";

/// `tokenizer` gives the one in the file of that name.
void read_description(const Json& config, const std::string& source, StoredModel& stored,
                      const std::function<tokenize::Tokenizer(const std::string&)>& tokenizer) {
  stored.config_path = source;
  stored.set_options(config.at("model"), source, /*numbered=*/true);
  stored.max_length = config.at("max_length").get<int64_t>();
  if (stored.max_length < 3 || stored.max_length > std::min(data::kMaxLength, stored.options.input_rules().longest)) {
    throw InputError("{}: max_length is {}, which this model cannot take; restore the file from a copy",
                     printable(source), stored.max_length);
  }
  stored.inherited = read_inherited(config);
  if (config.contains("lora")) read_adapters_key(config["lora"], stored);
  if (config.contains("task")) stored.task = read_task_shape(config["task"], stored.options, source);
  const Json& facts = config.at("tokenizer");
  const std::string file =
      facts.value("kind", "sentencepiece") == "sentencepiece" ? "tokenizer.model" : "tokenizer.json";
  stored.tokenizer = tokenizer(file);
  if (facts.at("xxh3") != to_hex(hash_bytes(stored.tokenizer->serialized()))) {
    throw InputError("{}: its {} is not the tokenizer that this model was trained with; put the original back",
                     printable(stored.path), file);
  }
}

std::string from_hex(std::string_view digits) {
  std::string bytes(digits.size() / 2, '\0');
  for (size_t i = 0; i < bytes.size(); ++i) {
    uint8_t byte = 0;
    std::from_chars(digits.data() + 2 * i, digits.data() + 2 * i + 2, byte, 16);
    bytes[i] = static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace

std::vector<std::string> possible_modules(const fs::path& folder) {
  return with_json_file(folder / kConfigFile, [&](const Json& config) {
    return module_names(value_or(config, "task", Json::object()), (folder / kConfigFile).string());
  });
}

std::string weights_file(const std::string& module) {
  return (module == models::kMainModule ? "model" : module) + ".safetensors";
}

Json describe(const models::Description& description) {
  const tokenize::Tokenizer& tokenizer = description.tokenizer;
  Json config = format_header(kModelFormat, kModelVersion);
  config["model"] = describe(description.options);
  if (description.options.lora.is_on()) config["lora"] = describe_adapters(description);
  config["max_length"] = description.max_length;
  config["tokenizer"] = {{"kind", tokenizer.kind()},
                         {"vocab_size", description.embedding_rows()},
                         {"normalization", tokenizer.normalization()},
                         {"xxh3", to_hex(hash_bytes(tokenizer.serialized()))}};
  if (!description.task.kind.empty()) config["task"] = describe(description.task);
  const models::Inherited& inherited = description.inherited;
  if (inherited.max_length > description.max_length) config[kSourceLengthKey] = inherited.max_length;
  if (!inherited.sentence_settings.empty()) config[kSentenceKey] = Json::parse(inherited.sentence_settings);
  return config;
}

models::Inherited read_inherited(const Json& config) {
  return {value_or<int64_t>(config, kSourceLengthKey, 0),
          SentenceSettings::from_json(value_or(config, kSentenceKey, Json::object())).to_text()};
}

void write_description(const models::Description& description, const fs::path& folder) {
  write_new_file(folder / kConfigFile, to_text(describe(description)));
  write_new_file(folder / description.tokenizer.file_name(), description.tokenizer.serialized());
}

bool is_model_folder(const fs::path& folder) {
  return fs::exists(folder / kConfigFile) && with_json_file(folder / kConfigFile, [](const Json& config) {
           return config.value("format", Json()) == kModelFormat || config.value("model_type", Json()) == kOurKey;
         });
}

void refuse_lost_tokenizer(const std::string& folder) {
  throw InputError(
      "{} has no tokenizer.model, which transformers leaves out when it saves; copy it from the export that "
      "this model came from",
      printable(folder));
}

StoredModel open_model_folder(const fs::path& folder) {
  StoredModel stored;
  stored.path = folder.string();
  for (const char* whole : {"model.pth", "model.onnx"}) {
    if (!fs::exists(folder / whole) || fs::exists(folder / "model.safetensors")) continue;
    stored.path = (folder / whole).string();
    stored.contents = archives::read_tensor_file(stored.path);
    if (import_single_file_export(stored)) return stored;
  }
  stored.type = is_checkpoint(folder) ? "checkpoint" : "export";
  if (is_checkpoint(folder)) stored.step = checkpoint_step(folder);
  with_json_file(folder / kConfigFile, [&](const Json& config) {
    const Json& ours = config.contains(kOurKey) ? config[kOurKey] : config;
    check_format(ours, kModelFormat, kModelVersion, folder / kConfigFile);
    read_description(ours, (folder / kConfigFile).string(), stored, [&](const std::string& file) {
      if (file == "tokenizer.model" && config.contains(kOurKey) && !fs::exists(folder / file))
        refuse_lost_tokenizer(stored.path);
      return tokenize::Tokenizer::load(folder / file);
    });
  });
  for (const std::string& module : possible_modules(folder)) {
    const bool main = module == models::kMainModule;
    if (!main && !fs::exists(folder / weights_file(module))) continue;
    for (auto& [name, tensor] : archives::read_tensor_file(folder / weights_file(module)).tensors) {
      const std::string unique = main ? name : fmt::format("{}/{}", module, name);
      stored.contents.add(unique, std::move(tensor));
      (stored.lora.is_on() && nn::is_adapter(name) ? stored.adapters : stored.modules)[module][name] = unique;
    }
  }
  if (stored.options.projection > 0) stored.shape_of("project_layer.2.weight", 2);
  return stored;
}

void read_weights(const fs::path& folder, const models::Model& model) {
  for (const auto& [name, module] : model.modules()) {
    read_safetensors(folder / weights_file(name), module->named_parameters());
  }
}

std::map<std::string, std::string> describe_in_notes(const models::Description& description, int version) {
  const tokenize::Tokenizer& tokenizer = description.tokenizer;
  Json config = describe(description);
  config["format_version"] = version;
  std::map<std::string, std::string> notes{{kConfigFile, to_text(config)}};
  if (const auto json = tokenizer.to_json(description.max_length)) notes["tokenizer.json"] = *json;
  if (tokenizer.kind() == tokenize::kCodeGenKind) notes["tokenizer.json"] = tokenizer.serialized();
  if (tokenizer.kind() != "sentencepiece") return notes;
  std::string& digits = notes[kHexModelNote];
  for (const uint8_t byte : tokenizer.serialized()) digits += fmt::format("{:02x}", byte);
  return notes;
}

bool import_single_file_export(StoredModel& stored) {
  const archives::TensorFile& contents = stored.contents;
  const auto text = contents.note(kConfigFile);
  if (!text) return false;
  stored.type = "export";
  const bool is_pytorch = contents.note("epoch").has_value();
  with_json(*text, stored.path, [&](const Json& config) {
    check_format(config, kModelFormat, is_pytorch ? kModelVersion : kOnnxVersion, stored.path);
    read_description(config, stored.path, stored, [&](const std::string& file) -> tokenize::Tokenizer {
      const bool json = file.ends_with(".json");
      const std::string note = contents.note(json ? file : kHexModelNote).value_or("");
      return {json ? note : from_hex(note), stored.path + ": " + file};
    });
  });
  stored.add_module(models::kMainModule, is_pytorch ? "model_state_dict/encoder_q." : "");
  return true;
}

}  // namespace cognate::formats
