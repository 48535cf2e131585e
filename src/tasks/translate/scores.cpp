#include "base/json.h"
#include "metrics/corpus_bleu.h"
#include "metrics/overlap.h"
#include "models/decoders/decoder.h"
#include "models/languages.h"
#include "tasks/generation/baselines.h"
#include "tasks/generation/outputs.h"
#include "tasks/translate/spec.h"
#include "tokenize/codegen/code_tokens.h"

namespace cognate::tasks {
namespace {

/// Finds the two languages of each record, from the flags and from its fields.
class LanguagePairs {
 public:
  explicit LanguagePairs(const Evaluation& evaluation)
      : evaluation_(evaluation),
        names_(evaluation.model.part<models::Decoder>().languages()),
        trained_(trained_languages(evaluation.model)) {
    if (!evaluation.from.empty()) from_ = place_of(evaluation.from, "--from");
    if (!evaluation.to.empty()) to_ = place_of(evaluation.to, "--to");
  }

  /// With `--from`, a prediction passes over the model's other languages.
  bool is_passed_over(const data::Record& record) const {
    const std::optional<int32_t> own = models::find_language(names_, record.text("language"));
    return !evaluation_.scored && from_ && own && own != from_;
  }

  Prompted of(const data::Record& record) const {
    const std::string where = fmt::format("{}:{}", printable(record.file), record.line);
    std::optional<int32_t> to = to_;
    if (const std::string_view named = record.text("target_language"); !named.empty() && (!to || evaluation_.scored))
      to = agreed(to, named, where, "--to");
    const int32_t from = source_language(record, to, where);
    return {std::string(record.text("code")), names_[from], to ? *to : only_target(from, where)};
  }

 private:
  int32_t place_of(std::string_view name, std::string_view where) const {
    if (const auto place = models::find_language(names_, usual_language_name(name))) return *place;
    throw InputError("{}: the model does not know {}; it has {}", where, printable(name),
                     printable(list_alternatives(names_)));
  }

  int32_t agreed(std::optional<int32_t> given, std::string_view named, const std::string& where,
                 const char* flag) const {
    if (!given) return place_of(named, where);
    if (named == names_[*given] || named == models::code_language(names_[*given])) return *given;
    throw InputError("{}: the row says {}, but {} says {}; leave out the flag, or give only rows that agree with it",
                     where, printable(named), flag, printable(names_[*given]));
  }

  /// `--from` also stands in for a language that the model lacks, such as C for C++.
  int32_t source_language(const data::Record& record, std::optional<int32_t> to, const std::string& where) const {
    const std::string_view named = record.text("language");
    if (from_ && !models::find_language(names_, named)) return *from_;
    if (!named.empty()) return agreed(from_, named, where, "--from");
    if (trained_.size() == 2) return implied_source(trained_, to);
    throw InputError("{}: the row names no language; give it with --from", where);
  }

  int32_t only_target(int32_t from, const std::string& where) const {
    if (trained_.size() == 2) return implied_target(trained_, from);
    throw InputError("{}: no language to write is given; choose {} with --to", where,
                     printable(list_alternatives(names_)));
  }

  const Evaluation& evaluation_;
  const std::vector<std::string>& names_;
  std::vector<int32_t> trained_;
  std::optional<int32_t> from_;
  std::optional<int32_t> to_;
};

/// CodeGen's tokens, so that layout counts only where it has a meaning.
std::vector<std::string> tokens_to_score(std::string_view code, std::string_view language) {
  return tokenize::words_of_tokens(
      tokenize::code_tokens(code, models::code_language(language), /*keep_comments=*/false));
}

Scores score_translations(const Evaluation& evaluation, std::span<const Prompted> sources,
                          std::span<const std::string> outputs, const std::string& prefix) {
  const std::vector<std::string>& names = evaluation.model.part<models::Decoder>().languages();
  metrics::CorpusBleu bleu;
  double exact = 0;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::vector<std::string> ours = tokens_to_score(outputs[i], names[sources[i].output]);
    const std::vector<std::string> truth =
        tokens_to_score(evaluation.records[i].text("target"), names[sources[i].output]);
    bleu.add(ours, truth);
    exact += ours == truth ? 1 : 0;
  }
  return {{prefix + "bleu", bleu.score()}, {prefix + "exact_match", exact / static_cast<double>(outputs.size())}};
}

std::string shown_language(const std::string& name) {
  return name.ends_with("_sa") ? std::string(models::code_language(name)) : name;
}

}  // namespace

Scores evaluate_translations(const Evaluation& evaluation) {
  if (evaluation.records.empty()) return {};
  const LanguagePairs pairs(evaluation);
  std::vector<Prompted> sources;
  std::vector<const data::Record*> records;
  for (const data::Record& record : evaluation.records) {
    if (pairs.is_passed_over(record)) {
      ++evaluation.tally["other language"];
      continue;
    }
    sources.push_back(pairs.of(record));
    records.push_back(&record);
  }
  const std::vector<std::string> outputs = generate(evaluation, sources, /*translates=*/true);
  const std::vector<std::string>& names = evaluation.model.part<models::Decoder>().languages();
  for (size_t i = 0; i < outputs.size() && evaluation.write; ++i) {
    const data::Record& record = *records[i];
    evaluation.write(to_text({{"file", record.file},
                              {"line", record.line},
                              {"from", shown_language(sources[i].language)},
                              {"to", shown_language(names[sources[i].output])},
                              {"prediction", outputs[i]}},
                             -1));
  }
  if (!evaluation.scored) return {};
  Scores scores = score_translations(evaluation, sources, outputs, "");
  evaluation.add_baselines(scores, [&] {
    Scores baselines = score_translations(evaluation, sources, texts_of(evaluation.records, "code"), "copy_");
    baselines.merge(score_translations(evaluation, sources, copy_from_nearest(evaluation, "target"), "tfidf_"));
    return baselines;
  });
  return scores;
}

}  // namespace cognate::tasks
