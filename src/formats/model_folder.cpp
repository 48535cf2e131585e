#include "formats/model_folder.h"

#include <set>
#include <utility>

#include "base/hash.h"
#include "data/data_options.h"
#include "formats/safetensors.h"

namespace cognate::formats {
namespace {

constexpr std::string_view kModelFormat = "cognate-model";
constexpr int kModelVersion = 1;
constexpr const char* kConfigFile = "config.json";
constexpr const char* kTokenizerFile = "tokenizer.model";

std::string weights_file(const std::string& module) {
  return (module == models::Model::kMainModule ? "model" : module) + ".safetensors";
}

bool is_export_or_empty(const fs::path& folder) {
  if (!fs::is_directory(folder)) return false;
  std::set<fs::path> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  return names.empty() || (names == std::set<fs::path>{kConfigFile, kTokenizerFile, "model.safetensors"} &&
                           with_json_file(folder / kConfigFile, [](const Json& config) {
                             return config.value("format", "") == kModelFormat;
                           }));
}

}  // namespace

Json describe(const models::Description& description) {
  models::ModelOptions options = description.options;
  Options table;
  options.declare(table.section(""));
  Json config = format_header(kModelFormat, kModelVersion);
  for (const Option& option : table.all()) {
    if (table.applies(option)) config["model"][option.key()] = Json::parse(option.value());
  }
  config["max_length"] = description.max_length;
  config["tokenizer"] = {{"vocab_size", description.tokenizer.vocab_size()},
                         {"normalization", description.tokenizer.normalization()},
                         {"xxh3", to_hex(hash_bytes(description.tokenizer.serialized()))}};
  return config;
}

void write_model(const models::Model& model, const fs::path& folder) {
  write_new_file(folder / kConfigFile, to_text(describe(model.description())));
  write_new_file(folder / kTokenizerFile, model.description().tokenizer.serialized());
  for (const auto& [name, module] : model.modules()) {
    write_safetensors(folder / weights_file(name), module->named_parameters());
  }
}

void export_model(const models::Model& model, const fs::path& folder) {
  if (fs::exists(folder) && !is_export_or_empty(folder)) {
    throw InputError("{} exists and holds more than an earlier export; choose another path",
                     printable(folder.string()));
  }
  Staged staged(folder);
  make_folder(staged.path());
  write_model(model, staged.path());
  staged.commit();
}

models::Description read_description(const fs::path& folder) {
  const fs::path path = folder / kConfigFile;
  return with_json_file(path, [&](const Json& config) -> models::Description {
    check_format(config, kModelFormat, kModelVersion, path);
    models::ModelOptions options;
    int64_t max_length = 0;
    Options table;
    options.declare(table.section("model"));
    table.section("").add("max_length", &max_length, "").range(3, data::kMaxLength);
    // Written as the file is, so that messages have its line numbers.
    table.read(
        "\n\n" + to_text({{"model", config.at("model")}, {"max_length", config.at("max_length").get<int64_t>()}}),
        path.string());
    table.validate();
    options.resolve();

    auto tokenizer = tokenize::Tokenizer::load(folder / kTokenizerFile);
    if (config.at("tokenizer").at("xxh3") != to_hex(hash_bytes(tokenizer.serialized()))) {
      throw InputError("{} is not the tokenizer that this model was trained with; put the original back",
                       printable((folder / kTokenizerFile).string()));
    }
    return {std::move(options), std::move(tokenizer), max_length};
  });
}

void read_weights(const fs::path& folder, const models::Encoder& encoder) {
  read_safetensors(folder / weights_file(models::Model::kMainModule), encoder.named_parameters());
}

void read_weights(const fs::path& folder, const models::Model& model) {
  for (const auto& [name, module] : model.modules()) {
    read_safetensors(folder / weights_file(name), module->named_parameters());
  }
}

}  // namespace cognate::formats
