#include <charconv>

#include "base/json.h"
#include "kernels/device.h"
#include "metrics/bm25.h"
#include "tasks/scoring/similarity.h"
#include "tasks/search/judgements.h"
#include "tasks/search/spec.h"

namespace cognate::tasks {
namespace {

/// CodeXGLUE's evaluator for search compares numbers.
Json as_number_if_one(const std::string& index) {
  int64_t number = 0;
  std::from_chars(index.data(), index.data() + index.size(), number);
  return std::to_string(number) == index ? Json(number) : Json(index);
}

std::string trec_id(const data::Record& record) {
  std::string id = index_of(record);
  if (id.find_first_of(" \t\r\n") == std::string::npos) return id;
  throw InputError("{}:{}: the id `{}` has white space, which a TREC run cannot hold; rename it",
                   printable(record.file), record.line, printable(id));
}

void write_search_answers(const Evaluation& evaluation, const Judgements& judged, const ScoreRows& rows) {
  constexpr int64_t kUsualAnswers = 100;
  for_each_row(judged.queries.size(), judged.documents.size(), rows, [&](size_t text, std::span<const float> row) {
    const data::Record& query = *judged.queries[text].record;
    Json line{{"index", index_of(query)}, {"answers", Json::array()}};
    if (!query.text("url").empty()) line["url"] = query.text("url");
    std::string run;
    for (const size_t best : metrics::best_candidates(row, evaluation.top > 0 ? evaluation.top : kUsualAnswers)) {
      const data::Record& document = *judged.documents[best];
      line["answers"].push_back(as_number_if_one(index_of(document)));
      if (evaluation.write_run)
        run += fmt::format("{} Q0 {} {} {} cognate\n", trec_id(query), trec_id(document), line["answers"].size(),
                           row[best]);
    }
    if (evaluation.write) evaluation.write(to_text(line, -1));
    if (evaluation.write_run) evaluation.write_run(run);
  });
}

/// In the order of their ranks. Of equal scores, the lower grade comes first.
std::vector<double> ranked_grades(std::vector<Judgements::Answer> answers, std::span<const float> scores) {
  std::ranges::sort(answers, {}, [&](const auto& answer) { return std::pair(-scores[answer.document], answer.grade); });
  std::vector<double> grades;
  grades.reserve(answers.size());
  for (const Judgements::Answer& answer : answers) grades.push_back(answer.grade);
  return grades;
}

Scores search_scores(const Judgements& judged, const ScoreRows& rows, const std::string& prefix) {
  Scores sums;
  for_each_row(judged.queries.size(), judged.documents.size(), rows, [&](size_t text, std::span<const float> row) {
    const Judgements::Query& query = judged.queries[text];
    const std::vector<int64_t> ranks = metrics::ranks_of_right(row, judged.relevance(query));
    sums[prefix + "mrr"] += metrics::reciprocal_rank(ranks);
    sums[prefix + "ndcg_at_10"] += metrics::ndcg(ranks, ranked_grades(query.answers, row), query.grades, 10);
    const auto answers = static_cast<double>(std::max<size_t>(1, query.grades.size()));
    for (const int64_t places : {1, 5, 10})
      sums[fmt::format("{}recall_at_{}", prefix, places)] +=
          static_cast<double>(metrics::hits_in_first(ranks, places)) / answers;
  });
  return averaged(sums, judged.queries.size());
}

Scores lexical_search_scores(const Judgements& judged) {
  std::vector<std::string> code;
  code.reserve(judged.documents.size());
  for (const data::Record* document : judged.documents) code.emplace_back(document->text("code"));
  const auto has_more = [](const data::Record* row) {
    return row->fields.contains("negatives") || row->values("code").size() > 1;
  };
  if (std::ranges::any_of(judged.documents, has_more))
    spdlog::info("only each row's first positive is a candidate, and its negatives are none");
  Scores scores = search_scores(judged, lexical_rows(metrics::TfIdf(code), judged.texts), "tfidf_");
  scores.merge(search_scores(judged, lexical_rows(metrics::Bm25(code), judged.texts), "bm25_"));
  return scores;
}

}  // namespace

/// Each text against all functions.
Scores evaluate_search(const Evaluation& evaluation) {
  const Judgements judged(evaluation.records);
  if (judged.queries.empty()) {
    throw InputError(
        "no row has a docstring to search with; add `docstring` or `query`, or name the column of the role `text`");
  }
  if (judged.documents.empty()) return {};
  const auto embed = [&](const models::Encoder& encoder, std::span<const std::string> all, const infer::Prompt& prompt,
                         std::span<const std::string> languages = {}) {
    return embed_together(evaluation.model, encoder, all, evaluation.compared_pooling(), evaluation.group,
                          evaluation.tally, evaluation.uses_prompts ? prompt : infer::Prompt(), languages);
  };
  const models::Description& description = evaluation.model.description();
  const at::Tensor queries = embed(evaluation.model.text_encoder(), judged.texts, infer::query_prompt(description));
  // Copies share one vector, so that rounding does not order them.
  const at::Tensor programs = kernels::upload(at::tensor(judged.program_of_document), queries.device());
  std::vector<std::string> languages(judged.distinct.size());
  for (size_t i = 0; i < judged.documents.size(); ++i)
    languages[judged.program_of_document[i]] = judged.documents[i]->text("language");
  const at::Tensor distinct =
      embed(evaluation.model.encoder(), judged.distinct, infer::document_prompt(description), languages);
  const ScoreRows ours = cosine_rows(queries, distinct.index_select(0, programs));
  if (evaluation.write || evaluation.write_run) write_search_answers(evaluation, judged, ours);
  if (!evaluation.scored || judged.documents.size() < 2) return {};

  Scores scores = search_scores(judged, ours, "");
  evaluation.add_baselines(scores, [&] { return lexical_search_scores(judged); });
  return scores;
}

}  // namespace cognate::tasks
