// Folders of transformers and sentence-transformers, and loose weights of their models.

#include <spdlog/spdlog.h>

#include <algorithm>

#include <spdlog/fmt/ranges.h>
#include "formats/import/importers.h"
#include "formats/load_model.h"
#include "formats/model_folder.h"
#include "formats/sentence_folder.h"

namespace cognate::formats {
namespace {

void add_tensors_of(const fs::path& path, archives::TensorFile& into) {
  archives::TensorFile file = archives::read_tensor_file(path);
  for (const std::string& name : file.order) into.add(name, std::move(file.tensors.at(name)));
}

archives::TensorFile read_hugging_face_weights(const ModelFiles& files, const std::string& within) {
  archives::TensorFile all;
  for (const char* file : {"model.safetensors", "pytorch_model.bin", "t_bert.pt"}) {
    std::set<std::string> shards;
    if (files.has(within + file)) {
      shards.insert(file);
    } else if (const std::string index = within + file + ".index.json"; files.has(index)) {
      with_json_file<SortedJson>(files.folder() / index, [&](const SortedJson& document) {
        for (const SortedJson& shard : document.at("weight_map")) shards.insert(shard.get<std::string>());
      });
    }
    if (shards.empty()) continue;
    if (files.has(within + kProjectionFile)) shards.insert(kProjectionFile);
    for (const std::string& shard : shards) {
      files.has(within + shard);
      add_tensors_of(files.folder() / within / shard, all);
    }
    return all;
  }
  throw InputError("{} has no model.safetensors or pytorch_model.bin; add the model's weights",
                   printable(files.name()));
}

SentenceFolder read_supported_folder(const ModelFiles& files) {
  SentenceFolder sentence = read_sentence_folder(files);
  if (!sentence.problem.empty()) throw InputError("{}", sentence.problem);
  return sentence;
}

/// sentence-transformers' do_lower_case, which it also makes the tokenizer's first step.
tokenize::Tokenizer with_lower_casing(const tokenize::Tokenizer& tokenizer, const std::string& model) {
  if (tokenizer.kind() == "sentencepiece") {
    throw InputError("{}: do_lower_case is not supported with SentencePiece; remove it from sentence_bert_config.json",
                     printable(model));
  }
  SortedJson document = SortedJson::parse(tokenizer.serialized());
  SortedJson& normalizer = document["normalizer"];
  SortedJson steps = SortedJson::array();
  if (!normalizer.is_null()) steps = normalizer.value("normalizers", SortedJson::array({normalizer}));
  const SortedJson lower{{"type", "Lowercase"}};
  if (std::ranges::find(steps, lower) != steps.end()) return tokenizer;
  steps.insert(steps.begin(), lower);
  normalizer = {{"type", "Sequence"}, {"normalizers", steps}};
  return {document.dump(), model};
}

void adopt_sentence_settings(StoredModel& stored, const SentenceFolder& sentence, const fs::path& config) {
  if (sentence.lower_case && stored.tokenizer) stored.tokenizer = with_lower_casing(*stored.tokenizer, stored.path);
  stored.inherited =
      with_json_file(config, [](const Json& keys) { return read_inherited(value_or(keys, kOurKey, Json::object())); });
  stored.inherited.sentence_settings = sentence.settings.to_text();
}

void finish_stock_model(StoredModel& stored, Json options, int64_t length, const std::string& source) {
  options["projection"] = stored.projection_width();
  stored.set_options(options, source);
  stored.max_length = std::min(length, stored.options.input_rules().longest);
  if (stored.tokenizer) return;
  stored.tokenizer_problem = fmt::format(
      "{} has no tokenizer.json, vocab.json with merges.txt, or vocab.txt; give the folder or address of the model "
      "that "
      "it was trained from, such as hf:microsoft/codebert-base, with --tokenizer, or in a config with data.tokenizer",
      printable(stored.path));
}

/// UniXcoder's config may call it a decoder, though it works as an encoder.
void refuse_decoder(const StoredModel& stored, bool is_decoder, const fs::path& config) {
  if (!is_decoder || (stored.tokenizer && stored.tokenizer->roles().before.size() > 1)) return;
  throw InputError("{}: is_decoder is not supported; Cognate reads encoders", printable(config.string()));
}

std::vector<const models::StockModel*> stock_models() {
  std::vector<const models::StockModel*> all;
  for (const models::Family* family : models::all_families()) {
    if (family->foreign.stock != nullptr) all.push_back(family->foreign.stock);
  }
  return all;
}

/// What a config.json of transformers says.
struct StockConfig {
  const models::StockModel& stock;
  Json options;
  bool is_decoder;
};

/// An early config has no `model_type`, and the name of its class starts with that.
StockConfig read_stock_config(const fs::path& path) {
  return with_json_file(path, [&](const Json& config) -> StockConfig {
    const Json classes = value_or(config, "architectures", Json::array());
    const std::string named = classes.empty() ? "" : classes.at(0).get<std::string>();
    const auto stated = value_or<std::string>(config, "model_type", "");
    std::vector<std::string_view> titles;
    for (const models::StockModel* stock : stock_models()) {
      for (const std::string_view type : stock->model_types) {
        if (stated.empty() ? !lower_case(named).starts_with(type) : stated != type) continue;
        return {*stock, stock->options_from_config(config, type, path), value_or(config, "is_decoder", false)};
      }
      titles.push_back(stock->title);
    }
    const std::string architecture = (stated.empty() ? "unnamed" : stated) + (named.empty() ? "" : " (" + named + ")");
    throw InputError("{}: the architecture {} is not supported; Cognate reads stock {} encoders",
                     printable(path.string()), printable(architecture), fmt::join(titles, ", "));
  });
}

/// One of our exports that transformers has saved again.
bool lost_its_sentencepiece(const ModelFiles& files, const std::string& within) {
  return with_json_file(files.folder() / within / "config.json", [&](const Json& config) {
    return config.contains(kOurKey) && config[kOurKey].at("tokenizer").at("kind") == "sentencepiece" &&
           !files.has(within + "tokenizer.model");
  });
}

}  // namespace

StoredModel open_hugging_face(const ModelFiles& files, const std::string& tokenizer) {
  const SentenceFolder sentence = read_supported_folder(files);
  const std::string& within = sentence.within;
  files.has(within + "config.json");
  const fs::path config = files.folder() / within / "config.json";
  auto [stock, options, is_decoder] = read_stock_config(config);
  options["pooling"] = sentence.pooling;

  // All that can be refused comes before the weights are downloaded.
  StoredModel stored;
  stored.path = files.name();
  if (lost_its_sentencepiece(files, within)) {
    if (tokenizer.empty()) refuse_lost_tokenizer(stored.path);
    stored.tokenizer = load_tokenizer(tokenizer);
  } else if (files.has_tokenizer(within)) {
    stored.tokenizer = tokenize::Tokenizer::load(files.folder() / within);
  } else if (!tokenizer.empty()) {
    stored.tokenizer = load_tokenizer(tokenizer);
  }
  refuse_decoder(stored, is_decoder, config);
  adopt_sentence_settings(stored, sentence, config);
  stored.contents = read_hugging_face_weights(files, within);
  if (!stock.find_modules(stored)) {
    throw InputError("{}: the tensor {} is missing; give the weights of the model that its config.json describes",
                     printable(stored.path), models::family_named(options["kind"].get<std::string>()).embedding);
  }
  finish_stock_model(stored, options, sentence.max_length, config.string());
  return stored;
}

bool import_stock_weights(StoredModel& stored, const std::string& tokenizer) {
  const std::vector<const models::StockModel*> stocks = stock_models();
  const auto found = std::ranges::find_if(stocks, [&](const auto* stock) { return stock->find_modules(stored); });
  if (found == stocks.end()) return false;
  const ModelFiles beside(fs::absolute(stored.path).parent_path().string());
  if (beside.has_tokenizer() && (tokenizer.empty() || beside.has("config.json"))) {
    stored.tokenizer = tokenize::Tokenizer::load(beside.folder());
  } else if (!tokenizer.empty()) {
    stored.tokenizer = load_tokenizer(tokenizer);
  }
  std::vector<ModelFiles> places{beside};
  if (!tokenizer.empty()) {
    places.emplace_back(fs::is_regular_file(tokenizer) ? fs::absolute(tokenizer).parent_path().string() : tokenizer);
  }
  for (const ModelFiles& place : places) {
    if (!place.has("config.json")) continue;
    const fs::path config = place.folder() / "config.json";
    auto [stock, options, is_decoder] = read_stock_config(config);
    refuse_decoder(stored, is_decoder, config);
    const bool own = &place == &places.front();
    const SentenceFolder sentence = own ? read_supported_folder(place) : SentenceFolder();
    options["pooling"] = sentence.pooling;
    adopt_sentence_settings(stored, sentence, config);
    finish_stock_model(stored, options, sentence.max_length, config.string());
    return true;
  }
  finish_stock_model(stored, (*found)->options_from_weights(stored), INT64_MAX, stored.path);
  return true;
}

}  // namespace cognate::formats
