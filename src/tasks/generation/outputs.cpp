#include "tasks/generation/outputs.h"

#include "base/json.h"
#include "base/text.h"
#include "infer/embed.h"
#include "models/decoders/decoder.h"
#include "models/languages.h"
#include "syntax/leaves.h"
#include "tasks/scoring/similarity.h"

namespace cognate::tasks {
namespace {

/// Without comments, as in CodeSearchNet's `code_tokens`.
std::string as_spaced_tokens(const std::string& code, std::string_view language) {
  const syntax::Language* grammar = syntax::language_named(language);
  const auto leaves = grammar == nullptr ? std::nullopt : syntax::leaves_of(code, *grammar);
  if (!leaves) return code;
  std::string tokens;
  for (const syntax::Leaf& leaf : *leaves) {
    if (leaf.kind != syntax::Leaf::kRemark) tokens.append(leaf.text).push_back(' ');
  }
  return tokens;
}

std::string decode_translation(const models::Model& model, std::span<const int32_t> ids, int32_t language) {
  const std::string& name = model.part<models::Decoder>().languages().at(language);
  const std::string text = model.description().tokenizer.decode(ids, models::code_language(name));
  return decode_text(" " + text).substr(1);  // the space keeps it from looking like a mark
}

}  // namespace

int32_t usual_output_language(const models::Model& model, std::string_view language) {
  const std::vector<std::string>& all = model.part<models::Decoder>().languages();
  const auto dictionary =
      models::find_language(all, fmt::format("{}{}", models::code_language(language), models::kDictionarySuffix));
  return dictionary ? *dictionary : models::find_language(all, language).value_or(0);
}

std::string as_decoder_reads(const models::Model& model, std::string code, std::string_view language) {
  if (model.part<models::Decoder>().options().kind != "codexglue") return code;
  if (syntax::has_line_break(code)) code = as_spaced_tokens(code, language);
  std::ranges::replace_if(code, [](char letter) { return is_blank({&letter, 1}); }, ' ');
  const auto repeats = std::ranges::unique(code, [](char one, char next) { return one == ' ' && next == ' '; });
  code.erase(repeats.begin(), repeats.end());
  return std::string(trimmed(code));
}

infer::SearchSettings search_settings(const Evaluation& evaluation, bool translates) {
  infer::SearchSettings settings = infer::SearchSettings::of(evaluation.model);
  if (evaluation.beam > 0) settings.beam = evaluation.beam;
  if (evaluation.output_length > 0) settings.max_length = evaluation.output_length;
  settings.length_penalty = evaluation.length_penalty.value_or(settings.length_penalty);
  settings.limits_by_source = translates && evaluation.output_length == 0;
  return settings;
}

std::vector<std::string> gather_texts(const distributed::Group& group, const std::vector<std::string>& own) {
  std::vector<std::string> all;
  for (const std::string& share : group.gather(Json(own).dump())) {
    for (const Json& text : Json::parse(share)) all.push_back(text.get<std::string>());
  }
  return all;
}

std::vector<std::string> generate(const Evaluation& evaluation, std::span<const Prompted> sources, bool translates) {
  const models::Model& model = evaluation.model;
  const auto [first, end] = share_of(sources.size(), evaluation.group);
  std::vector<std::string> programs;
  std::vector<std::string> languages;
  std::vector<infer::Opening> asked;
  for (const Prompted& source : sources.subspan(first, end - first)) {
    programs.push_back(translates ? source.code : as_decoder_reads(model, source.code, source.language));
    languages.push_back(source.language);
    asked.push_back({source.output});
  }
  const auto encoded = infer::encode_all(model.description(), programs, {}, languages);
  evaluation.tally["truncated"] += std::ranges::count_if(encoded, &tokenize::Encoded::truncated);
  const auto best = infer::beam_search(model, infer::ids_of(encoded), search_settings(evaluation, translates), asked);
  std::vector<std::string> own;
  own.reserve(best.size());
  for (size_t i = 0; i < best.size(); ++i) {
    own.push_back(translates ? decode_translation(model, best[i].ids, asked[i].language)
                             : infer::decode_output(model.description().tokenizer, best[i].ids));
  }
  return gather_texts(evaluation.group, own);
}

std::vector<std::string> generate(const Evaluation& evaluation, std::span<const std::string> sources) {
  std::vector<Prompted> all;
  for (size_t i = 0; i < sources.size(); ++i) {
    const std::string_view language = evaluation.records[i].text("language");
    all.push_back({sources[i], std::string(language), usual_output_language(evaluation.model, language)});
  }
  return generate(evaluation, all, /*translates=*/false);
}

}  // namespace cognate::tasks
