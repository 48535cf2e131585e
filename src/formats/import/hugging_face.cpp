// Folders of transformers and sentence-transformers, and loose weights of their models.

#include <spdlog/spdlog.h>

#include <algorithm>

#include <spdlog/fmt/ranges.h>
#include "data/data_options.h"
#include "formats/import/importers.h"
#include "formats/load_model.h"
#include "formats/model_folder.h"
#include "formats/sentence_folder.h"
#include "models/stock/stock_options.h"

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

/// Padding on the left changes nothing under rotary positions, but it does under a table of them.
void check_all_is_applied(SentenceFolder& sentence, const models::StockModel& stock, const std::string& model) {
  std::vector<std::string>& lost = sentence.settings.lost;
  if (stock.is_lenient) {
    if (sentence.pads_on_left) lost.emplace_back(kLeftPadding);
    return;
  }
  if (sentence.settings.config.contains("truncate_dim"))
    lost.push_back(fmt::format("truncate_dim in {}", kSentenceConfigFile));
  if (!lost.empty())
    throw InputError("{}: Cognate cannot apply {}; use a copy of the model without that", printable(model),
                     printable(lost.front()));
}

/// For the newer families, only tokenizer.json says which markers a text gets. Our own exports have ours.
tokenize::Tokenizer load_stock_tokenizer(const ModelFiles& files, const std::string& within,
                                         const models::StockModel& stock) {
  const fs::path folder = files.folder() / within;
  if (stock.is_lenient ||
      with_json_file(folder / "config.json", [](const Json& config) { return config.contains(kOurKey); }))
    return tokenize::Tokenizer::load(folder);
  files.has(within + "tokenizer_config.json");
  if (files.has(within + "tokenizer.json")) return tokenize::Tokenizer::load(folder / "tokenizer.json");
  if (files.has(within + "vocab.txt")) return tokenize::Tokenizer::load(folder / "vocab.txt");
  throw InputError("{} has no tokenizer.json; load its tokenizer with transformers, and save it there",
                   printable(files.name()));
}

void add_dense_layers(const ModelFiles& files, const SentenceFolder& sentence, StoredModel& stored, Json& options) {
  for (size_t i = 0; i < sentence.dense.size(); ++i) {
    const auto& [within, shape] = sentence.dense[i];
    options["dense"].push_back(shape.to_text());
    for (auto& [name, tensor] : read_hugging_face_weights(files, within).tensors) {
      stored.contents.add(within + name, std::move(tensor));
      stored.modules[models::kMainModule][fmt::format("{}{}.{}", models::kDenseLayers, i, name)] = within + name;
    }
  }
}

void adopt_sentence_settings(StoredModel& stored, const SentenceFolder& sentence, const fs::path& config) {
  if (sentence.lower_case && stored.tokenizer) stored.tokenizer = with_lower_casing(*stored.tokenizer, stored.path);
  stored.inherited =
      with_json_file(config, [](const Json& keys) { return read_inherited(value_or(keys, kOurKey, Json::object())); });
  stored.inherited.sentence_settings = sentence.settings.to_text();
}

void choose_stock_pooling(const SentenceFolder& sentence, Json& options) {
  options["pooling"] = sentence.pooling.empty() ? options.value("pooling", "mean") : sentence.pooling;
}

void find_stock_modules(StoredModel& stored, const models::StockModel& stock, const Json& options) {
  stored.modules.clear();
  if (stock.find_modules(stored)) return;
  throw InputError("{}: the tensor {} is missing; give the weights of the model that its config.json describes",
                   printable(stored.path), models::family_named(options["kind"].get<std::string>()).embedding);
}

void finish_stock_model(StoredModel& stored, Json options, int64_t length, const std::string& source) {
  options["projection"] = stored.projection_width();
  stored.set_options(options, source);
  stored.max_length = std::min({length, stored.options.input_rules().longest, data::kMaxLength});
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
    if (family->foreign.stock != nullptr && std::ranges::count(all, family->foreign.stock) == 0)
      all.push_back(family->foreign.stock);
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
    throw InputError("{}: the architecture {} is not supported; Cognate reads {}", printable(path.string()),
                     printable(architecture), fmt::join(titles, ", "));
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
  SentenceFolder sentence = read_supported_folder(files);
  const std::string& within = sentence.within;
  files.has(within + "config.json");
  const fs::path config = files.folder() / within / "config.json";
  auto [stock, options, is_decoder] = read_stock_config(config);
  choose_stock_pooling(sentence, options);
  check_all_is_applied(sentence, stock, files.name());

  // All that can be refused comes before the weights are downloaded.
  StoredModel stored;
  stored.path = files.name();
  if (lost_its_sentencepiece(files, within)) {
    if (tokenizer.empty()) refuse_lost_tokenizer(stored.path);
    stored.tokenizer = load_tokenizer(tokenizer);
  } else if (files.has_tokenizer(within)) {
    stored.tokenizer = load_stock_tokenizer(files, within, stock);
  } else if (!tokenizer.empty()) {
    stored.tokenizer = load_tokenizer(tokenizer);
  }
  refuse_decoder(stored, is_decoder, config);
  adopt_sentence_settings(stored, sentence, config);
  stored.contents = read_hugging_face_weights(files, within);
  find_stock_modules(stored, stock, options);
  add_dense_layers(files, sentence, stored, options);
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
    SentenceFolder sentence = own ? read_supported_folder(place) : SentenceFolder();
    choose_stock_pooling(sentence, options);
    check_all_is_applied(sentence, stock, stored.path);
    if (own && place.has_tokenizer()) stored.tokenizer = load_stock_tokenizer(place, "", stock);
    find_stock_modules(stored, stock, options);
    add_dense_layers(place, sentence, stored, options);
    adopt_sentence_settings(stored, sentence, config);
    finish_stock_model(stored, options, sentence.max_length, config.string());
    return true;
  }
  if ((*found)->options_from_weights == nullptr) stored.refuse("its weights do not say all about its shape");
  finish_stock_model(stored, (*found)->options_from_weights(stored), INT64_MAX, stored.path);
  return true;
}

}  // namespace cognate::formats
