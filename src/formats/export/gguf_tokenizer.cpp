#include "formats/export/gguf_tokenizer.h"

#include <algorithm>

#include "models/stock/stock_options.h"
#include "tokenize/pipeline/steps.h"

namespace cognate::formats {
namespace {

enum PieceType : int64_t { kNormalPiece = 1, kControlPiece = 3, kAddedPiece = 4, kUnusedPiece = 5 };

[[noreturn]] void refuse_for_gguf(std::string_view what) {
  throw InputError("llama.cpp cannot tokenize as this model does, with {}; choose another format", what);
}

/// Llama.cpp knows each way to cut words by the name of a model that has it.
std::string name_pre_tokenizer(const SortedJson& document) {
  constexpr std::string_view kStart = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N})";
  constexpr std::string_view kEnd = R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
  const auto steps = tokenize::list_steps(document.at("pre_tokenizer"), "pretokenizers");
  const SortedJson& first = *steps.front();
  const bool as_gpt2 = value_or(*steps.back(), "use_regex", true);
  const bool takes_whole_words = value_or(document.at("model"), "ignore_merges", false);
  if (value_or(*steps.back(), "add_prefix_space", true)) refuse_for_gguf("add_prefix_space");
  if (as_gpt2 && !takes_whole_words) {
    if (steps.size() == 1) return "gpt-2";
    if (steps.size() == 2 && value_or(first, "individual_digits", false)) return "smollm";
  } else if (!as_gpt2 && steps.size() == 2 && first.at("type") == "Split") {
    if (first.at("pattern").at("Regex") == fmt::format("{}{}{}", kStart, takes_whole_words ? "{1,3}" : "", kEnd))
      return takes_whole_words ? "llama-bpe" : "qwen2";
  }
  refuse_for_gguf("its way to cut words");
}

void describe_bpe(const SortedJson& document, Json& keys) {
  for (const SortedJson* step : tokenize::list_steps(document.at("normalizer"), "normalizers")) {
    if (step->at("type") != "NFC") refuse_for_gguf("the normalizer " + step->at("type").get<std::string>());
  }
  keys["model"] = "gpt2";
  keys["pre"] = name_pre_tokenizer(document);
  std::vector<std::string> merges;
  for (const SortedJson& merge : document.at("model").at("merges"))
    merges.push_back(merge.is_string()
                         ? merge.get<std::string>()
                         : fmt::format("{} {}", merge.at(0).get<std::string>(), merge.at(1).get<std::string>()));
  keys["merges"] = merges;
}

/// It marks the pieces that start a word, where WordPiece marks the others.
void describe_word_piece(const SortedJson& document, Json& keys) {
  const SortedJson& normalizer = document.at("normalizer");
  if (!normalizer.is_object() || normalizer.at("type") != "BertNormalizer" || !value_or(normalizer, "lowercase", true))
    refuse_for_gguf("WordPiece other than that of uncased BERT");
  keys["model"] = "bert";
  for (size_t id = 0; id < keys["tokens"].size(); ++id) {
    auto& piece = keys["tokens"][id].get_ref<std::string&>();
    if (keys["token_type"][id] == kNormalPiece)
      piece.replace(0, piece.starts_with("##") ? 2 : 0, piece.starts_with("##") ? "" : "\u2581");
  }
}

void describe_markers(const tokenize::Tokenizer& tokenizer, Json& keys) {
  const tokenize::Roles& roles = tokenizer.roles();
  if (roles.before.size() > 1 || roles.after.size() > 1) refuse_for_gguf("several markers on one side of a text");
  keys["add_bos_token"] = !roles.before.empty();
  keys["add_eos_token"] = !roles.after.empty();
  keys["bos_token_id"] = roles.before.empty() ? tokenizer.filler() : roles.before[0];
  keys["eos_token_id"] = keys["seperator_token_id"] = roles.after.empty() ? tokenizer.filler() : roles.after[0];  // sic
  keys["padding_token_id"] = tokenizer.filler();
  if (roles.unknown >= 0) keys["unknown_token_id"] = roles.unknown;
  if (roles.mask >= 0) keys["mask_token_id"] = roles.mask;
}

}  // namespace

Json describe_tokenizer_for_gguf(const models::Description& description) {
  const tokenize::Tokenizer& tokenizer = description.tokenizer;
  if (tokenizer.kind() == "sentencepiece") refuse_for_gguf("SentencePiece");
  const SortedJson document = SortedJson::parse(tokenizer.serialized());
  const SortedJson& added = document.at("added_tokens");
  std::vector<std::string> pieces;
  std::vector<int64_t> types;
  for (int32_t id = 0; id < description.embedding_rows(); ++id) {
    const bool is_used = id < tokenizer.vocab_size() && !tokenizer.piece(id).empty();
    pieces.push_back(is_used ? tokenizer.piece(id) : fmt::format("[PAD{}]", id));
    types.push_back(!is_used ? kUnusedPiece : tokenizer.is_special(id) ? kControlPiece : kNormalPiece);
  }
  for (const SortedJson& token : added) {
    const size_t id = std::ranges::find(pieces, token.at("content").get<std::string>()) - pieces.begin();
    if (id < types.size() && types[id] == kNormalPiece) types[id] = kAddedPiece;
  }
  Json keys{{"tokens", pieces},
            {"token_type", types},
            {"token_type_count", description.options.own.get<models::TokenTypeOptions>().token_types}};
  (tokenizer.kind() == "bpe" ? describe_bpe : describe_word_piece)(document, keys);
  describe_markers(tokenizer, keys);
  Json prefixed;
  for (const auto& [key, value] : keys.items()) prefixed["tokenizer.ggml." + key] = std::move(value);
  return prefixed;
}

}  // namespace cognate::formats
