// CodeGen's checkpoints: TransCoder, DOBF and their masked language models.

#include "formats/import/codegen.h"

#include <spdlog/spdlog.h>

#include "data/readers/line_reader.h"
#include "formats/import/importers.h"
#include "formats/load_model.h"
#include "tokenize/codegen/codegen_tokenizer.h"

namespace cognate::formats {
namespace {

int64_t codegen_setting(const StoredModel& stored, const std::string& key) {
  return stored.stated_number("params/" + key);
}

bool has_roberta_pieces(const StoredModel& stored) {
  return stored.contents.note("params/tokenization_mode") == "roberta" || codegen_setting(stored, "roberta_mode") != 0;
}

void refuse_unsupported_settings(const StoredModel& stored) {
  const auto refuse = [&](std::string_view what) {
    throw InputError("{} was trained with {}, which is not supported; use a checkpoint without it",
                     printable(stored.path), what);
  };
  for (const char* key : {"cape_embeddings", "discrete_cape_max", "spans_emb_encoder"}) {
    if (codegen_setting(stored, key) != 0) refuse(key);
  }
  const std::string mode = stored.contents.note("params/tokenization_mode").value_or("fastbpe");
  if (mode != "fastbpe" && mode != "roberta") refuse("the tokenization_mode " + printable(mode));
}

/// In the order of their ids.
std::vector<std::string> codegen_languages(const StoredModel& stored) {
  constexpr std::string_view kIds = "params/lang2id/";
  std::map<int64_t, std::string> by_id;
  const auto& notes = stored.contents.notes;
  for (auto note = notes.lower_bound(std::string(kIds)); note != notes.end() && note->first.starts_with(kIds); ++note)
    by_id[std::strtoll(note->second.c_str(), nullptr, 10)] = note->first.substr(kIds.size());
  std::vector<std::string> languages;
  for (const auto& [id, name] : by_id) {
    if (id != std::ssize(languages)) stored.refuse("its lang2id does not count from 0");
    languages.push_back(name);
  }
  if (languages.empty()) stored.refuse("its params have no lang2id");
  return languages;
}

/// Files from before the choice of a tokenization mode, which are the two first TransCoder models, had another epsilon.
double codegen_norm_eps(const StoredModel& stored) {
  if (stored.contents.note("params/tokenization_mode") || stored.contents.note("params/roberta_mode")) return 1e-5;
  spdlog::info("{} has the settings of the first TransCoder release, so its norms take an epsilon of 1e-12",
               printable(stored.path));
  return 1e-12;
}

Json codegen_options(const StoredModel& stored) {
  constexpr int64_t kPaddingId = 2;
  const int64_t width = stored.shape_of("embeddings.weight", 2)[1];
  const int64_t inner = stored.shape_of("ffns.0.lin1.weight", 2)[0];
  const int64_t positions = stored.shape_of("position_embeddings.weight", 2)[0];
  const std::vector<std::string> languages = codegen_languages(stored);
  if (codegen_setting(stored, "n_heads") == 0) stored.refuse("its params have no n_heads");
  return {{"kind", "xlm"},
          {"width", width},
          {"layers", stored.count_layers("ffns.", ".lin1.weight")},
          {"heads", codegen_setting(stored, "n_heads")},
          {"feed_forward", inner},
          {"projection", 0},
          {"activation", codegen_setting(stored, "gelu_activation") != 0 ? "gelu" : "relu"},
          {"norm_eps", codegen_norm_eps(stored)},
          {"positions", positions},
          {"position_padding_id", has_roberta_pieces(stored) ? kPaddingId : -1},
          {"languages", languages},
          {"language_embedding", stored.contents.note("params/use_lang_emb") != "0"}};
}

std::vector<std::string> codegen_dictionary(const StoredModel& stored) {
  std::vector<std::string> words;
  while (auto word = stored.contents.note(fmt::format("dico_id2word/{}", words.size())))
    words.push_back(std::move(*word));
  if (std::ssize(words) != stored.vocab_size())
    stored.refuse(
        fmt::format("its dico_id2word has {} words, and its embedding {}", words.size(), stored.vocab_size()));
  return words;
}

std::vector<std::string> read_bpe_codes(const std::string& path) {
  std::vector<std::string> merges;
  for (data::LineReader lines{data::InputStream(path)}; const auto line = lines.next();) {
    if (is_blank(line->text)) continue;
    const std::optional<std::string> merge = tokenize::merge_of_codes_line(line->text);
    if (!merge) {
      throw InputError(
          "{}:{}: expected two pieces and a count; give the `codes` of fastBPE that the model was trained with",
          printable(path), line->number);
    }
    merges.push_back(*merge);
  }
  if (merges.empty()) throw InputError("{} is empty; give the `codes` of fastBPE", printable(path));
  return merges;
}

/// In a folder, or the file itself; empty if the folder has none.
std::string find_bpe_codes(const fs::path& place) {
  if (!fs::is_directory(place)) return place.string();
  for (const char* name : {"codes", "codes.gz"}) {
    if (fs::is_regular_file(place / name)) return (place / name).string();
  }
  return "";
}

void find_codegen_tokenizer(StoredModel& stored, const std::string& given) {
  const std::string beside = fs::absolute(stored.path).parent_path().string();
  const bool roberta = has_roberta_pieces(stored);
  std::string source = given.empty() ? beside : given;
  if (!roberta) source = find_bpe_codes(source);
  if (source.empty() && !given.empty())
    throw InputError("{} has no file called codes; give the one of fastBPE that the model was trained with",
                     printable(given));
  if (source.empty() || (roberta && given.empty() && !ModelFiles(beside).has_tokenizer())) {
    stored.tokenizer_problem = fmt::format(
        "{} holds only a part of its tokenizer; give {} with --tokenizer, or in a config with data.tokenizer",
        printable(stored.path),
        roberta ? "hf:FacebookAI/roberta-base" : "CodeGen's fastBPE codes, such as data/bpe/cpp-java-python/codes,");
    return;
  }
  if (given.empty()) spdlog::info("the tokenizer's merges are those of {}", printable(source));
  const std::vector<std::string> words = codegen_dictionary(stored);
  stored.tokenizer = roberta ? tokenize::make_codegen_tokenizer(words, load_tokenizer(source), source)
                             : tokenize::make_codegen_tokenizer(words, read_bpe_codes(source), source);
}

}  // namespace

void add_codegen_module(StoredModel& stored, const std::string& module, const std::string& key) {
  stored.add_module(module, key + (stored.has_tensors(key + "/module.") ? "/module." : "/"));
}

bool import_codegen(StoredModel& stored, const std::string& tokenizer) {
  constexpr int64_t kUsualLength = 512;
  if (stored.prefixes_of("attentions.0.q_lin.weight").empty()) return false;
  stored.type = kCodeGenType;
  if (!stored.contents.note("dico_id2word/0")) {
    throw InputError(
        "{} has the weights of an XLM model, but not its dictionary; give the whole checkpoint that CodeGen saved",
        printable(stored.path));
  }
  refuse_unsupported_settings(stored);
  add_codegen_module(stored, models::kMainModule, stored.has_tensors("encoder/") ? "encoder" : "model");
  std::erase_if(stored.modules[models::kMainModule],
                [](const auto& entry) { return entry.first.starts_with("pred_layer."); });
  stored.set_options(codegen_options(stored), stored.path);
  stored.max_length =
      std::min(std::max(kUsualLength, codegen_setting(stored, "max_len")), stored.options.input_rules().longest);
  find_codegen_tokenizer(stored, tokenizer);
  return true;
}

}  // namespace cognate::formats
