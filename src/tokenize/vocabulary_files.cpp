#include "tokenize/vocabulary_files.h"

#include <spdlog/spdlog.h>

#include <map>
#include <ranges>

#include "base/wrong_file.h"

namespace cognate::tokenize {
namespace {

SortedJson read_optional(const fs::path& path) {
  if (!fs::exists(path)) return SortedJson::object();
  return with_json_file<SortedJson>(path,
                                    [](const SortedJson& document) { return document.get<SortedJson::object_t>(); });
}

std::vector<std::string> read_lines(const fs::path& path) {
  const std::string text = decode_text(read_file(path, kMaxTokenizerBytes));
  refuse_failed_download(text, path);
  std::vector<std::string> lines;
  for (const auto part : std::views::split(text, '\n')) {
    std::string& line = lines.emplace_back(part.begin(), part.end());
    if (line.ends_with('\r')) line.pop_back();
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

SortedJson read_settings(const fs::path& beside) {
  const fs::path path = beside.parent_path() / "tokenizer_config.json";
  SortedJson settings = read_optional(path);
  if (settings.value("truncation_side", SortedJson()) == "left") {
    throw InputError("{}: truncation_side left is not supported; remove it to keep the start of long texts",
                     printable(path.string()));
  }
  return settings;
}

class Converter {
 public:
  explicit Converter(const fs::path& vocabulary)
      : path_(vocabulary), settings_(read_optional(beside("special_tokens_map.json"))) {
    settings_.update(read_settings(path_));
  }

  SortedJson byte_level() {
    if (!fs::exists(beside("merges.txt"))) {
      throw InputError("{} has no merges.txt beside it; add the model's", printable(path_.string()));
    }
    std::vector<std::string> merges = read_lines(beside("merges.txt"));
    if (!merges.empty() && merges[0].starts_with("#version")) merges.erase(merges.begin());
    std::erase(merges, "");
    document_["model"] = {{"type", "BPE"}, {"vocab", read_optional(path_)}, {"merges", merges}};
    if (const size_t pieces = document_["model"]["vocab"].size(); (merges.size() + 300) * 10 < pieces * 9) {
      spdlog::warn("{} has only {} merges for {} pieces; check that it is whole",
                   printable(beside("merges.txt").string()), merges.size(), pieces);
    }
    const bool space = value_or(settings_, "add_prefix_space", false);
    document_["pre_tokenizer"] = {{"type", "ByteLevel"}, {"add_prefix_space", space}, {"trim_offsets", true}};
    document_["decoder"] = document_["pre_tokenizer"];
    add_listed_tokens();
    for (const auto& [role, usual] :
         {std::pair{"bos_token", "<s>"}, {"eos_token", "</s>"}, {"pad_token", "<pad>"}, {"unk_token", "<unk>"}}) {
      add_special(role, usual);
    }
    add_special("mask_token", SortedJson{{"content", "<mask>"}, {"lstrip", true}});
    document_["post_processor"] = {{"type", "RobertaProcessing"},
                                   {"cls", add_special("cls_token", "<s>")},
                                   {"sep", add_special("sep_token", "</s>")},
                                   {"trim_offsets", true},
                                   {"add_prefix_space", space}};
    return std::move(document_);
  }

  SortedJson word_piece() {
    for (const char* key : {"never_split", "word_tokenizer_type"}) {
      if (!settings_.value(key, SortedJson()).empty()) refuse_setting(key);
    }
    if (!value_or(settings_, "do_basic_tokenize", true)) refuse_setting("do_basic_tokenize");
    SortedJson& model = document_["model"];
    model = {{"type", "WordPiece"},
             {"continuing_subword_prefix", "##"},
             {"max_input_chars_per_word", 100},
             {"vocab", SortedJson::object()}};
    int id = 0;
    for (const std::string& line : read_lines(path_)) model["vocab"][line] = id++;
    document_["normalizer"] = {{"type", "BertNormalizer"},
                               {"clean_text", true},
                               {"handle_chinese_chars", value_or(settings_, "tokenize_chinese_chars", true)},
                               {"strip_accents", settings_.value("strip_accents", SortedJson())},
                               {"lowercase", value_or(settings_, "do_lower_case", true)}};
    document_["pre_tokenizer"] = {{"type", "BertPreTokenizer"}};
    document_["decoder"] = {{"type", "WordPiece"}, {"prefix", "##"}, {"cleanup", true}};
    add_listed_tokens();
    add_special("pad_token", "[PAD]");
    add_special("mask_token", "[MASK]");
    model["unk_token"] = add_special("unk_token", "[UNK]")[0];
    document_["post_processor"] = {{"type", "BertProcessing"},
                                   {"cls", add_special("cls_token", "[CLS]")},
                                   {"sep", add_special("sep_token", "[SEP]")}};
    return std::move(document_);
  }

 private:
  fs::path beside(const char* name) const { return path_.parent_path() / name; }

  [[noreturn]] void refuse_setting(const char* key) const {
    throw InputError("{}: the setting {} is not supported; save the tokenizer as a tokenizer.json",
                     printable(beside("tokenizer_config.json").string()), key);
  }

  /// `token` is text, or an object with `content` and flags. Gives [content, id].
  SortedJson add(const SortedJson& token, bool special) {
    const SortedJson flags = token.is_string() ? SortedJson{{"content", token}} : token;
    const auto content = flags.at("content").get<std::string>();
    if (!added_.contains(content)) {
      const SortedJson& vocab = document_["model"]["vocab"];
      added_[content] = vocab.contains(content) ? vocab[content].get<size_t>() : vocab.size() + new_ids_++;
      special = value_or(flags, "special", special);
      SortedJson entry{{"id", added_[content]}, {"content", content}, {"special", special}};
      for (const char* flag : {"single_word", "lstrip", "rstrip"}) entry[flag] = value_or(flags, flag, false);
      entry["normalized"] = value_or(flags, "normalized", !special);
      document_["added_tokens"].push_back(entry);
    }
    return SortedJson::array({content, added_[content]});
  }

  SortedJson add_special(const char* role, const SortedJson& usual) {
    SortedJson token = value_or(settings_, role, usual);
    if (usual.is_object() && token == usual.at("content")) token = usual;
    return add(token, /*special=*/true);
  }

  void add_listed_tokens() {
    const SortedJson more_special = value_or(settings_, "additional_special_tokens", SortedJson::array());
    const SortedJson plain = read_optional(beside("added_tokens.json"));
    const SortedJson described = value_or(settings_, "added_tokens_decoder", SortedJson::object());
    std::map<int64_t, SortedJson> by_id;
    for (const auto& [content, id] : plain.items()) by_id[id.get<int64_t>()] = content;
    for (const auto& [id, token] : described.items()) by_id[SortedJson::parse(id).get<int64_t>()] = token;
    for (const auto& [id, token] : by_id) add(token, std::ranges::find(more_special, token) != more_special.end());
    for (const SortedJson& token : more_special) add(token, /*special=*/true);
  }

  fs::path path_;
  SortedJson settings_;
  SortedJson document_ = empty_tokenizer_json();
  std::map<std::string, size_t> added_;
  size_t new_ids_ = 0;
};

}  // namespace

SortedJson empty_tokenizer_json() {
  SortedJson document{{"version", "1.0"}, {"added_tokens", SortedJson::array()}};
  for (const char* key : {"truncation", "padding", "normalizer", "pre_tokenizer", "post_processor", "decoder"}) {
    document[key] = nullptr;
  }
  return document;
}

SortedJson marker_template(const Roles& roles, const std::vector<std::string>& pieces) {
  SortedJson processor{{"type", "TemplateProcessing"}};
  const auto add_markers = [&](const char* form, const std::vector<int32_t>& ids) {
    for (const int32_t id : ids) {
      const std::string& piece = pieces.at(id);
      processor[form].push_back({{"SpecialToken", {{"id", piece}, {"type_id", 0}}}});
      processor["special_tokens"][piece] = {
          {"id", piece}, {"ids", SortedJson::array({id})}, {"tokens", SortedJson::array({piece})}};
    }
  };
  const auto add_text = [&](const char* form, const char* name) {
    processor[form].push_back({{"Sequence", {{"id", name}, {"type_id", 0}}}});
    add_markers(form, roles.after);
  };
  add_markers("single", roles.before);
  add_text("single", "A");
  processor["pair"] = processor["single"];
  add_text("pair", "B");
  return processor;
}

std::string read_with_settings(const fs::path& tokenizer_json) {
  std::string text = read_file(tokenizer_json, kMaxTokenizerBytes);
  refuse_failed_download(text, tokenizer_json);
  const SortedJson settings = read_settings(tokenizer_json);
  if (settings.empty()) return text;
  return with_json<SortedJson>(decode_text(text), tokenizer_json, [&](SortedJson document) {
    const auto take = [&](const char* setting, const char* step, const char* type, const char* key) {
      if (settings.contains(setting) && document[step].is_object() && document[step]["type"] == type) {
        document[step][key] = settings[setting];
      }
    };
    // Transformers gives this class GPT-2's way to cut words, whichever the file has.
    if (value_or<std::string>(settings, "tokenizer_class", "").starts_with("GPT2Tokenizer") &&
        document["pre_tokenizer"].contains("pretokenizers")) {
      document["pre_tokenizer"] = {
          {"type", "ByteLevel"}, {"add_prefix_space", false}, {"trim_offsets", true}, {"use_regex", true}};
    }
    take("add_prefix_space", "pre_tokenizer", "ByteLevel", "add_prefix_space");
    take("do_lower_case", "normalizer", "BertNormalizer", "lowercase");
    take("strip_accents", "normalizer", "BertNormalizer", "strip_accents");
    take("tokenize_chinese_chars", "normalizer", "BertNormalizer", "handle_chinese_chars");
    return document.dump();
  });
}

std::string convert_vocabulary_files(const fs::path& vocabulary) {
  try {
    Converter converter(vocabulary);
    return (vocabulary.extension() == ".json" ? converter.byte_level() : converter.word_piece()).dump();
  } catch (const SortedJson::exception& error) {
    throw InputError("{}: it or a tokenizer file beside it has unexpected content ({}); restore them from a copy",
                     printable(vocabulary.string()), printable(error.what()));
  }
}

}  // namespace cognate::tokenize
