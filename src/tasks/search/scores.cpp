#include <charconv>
#include <unordered_map>

#include "base/json.h"
#include "kernels/device.h"
#include "metrics/ranking.h"
#include "tasks/scoring/similarity.h"
#include "tasks/search/spec.h"

namespace cognate::tasks {
namespace {

/// CodeXGLUE's evaluator for search compares numbers.
Json as_number_if_one(const std::string& index) {
  int64_t number = 0;
  std::from_chars(index.data(), index.data() + index.size(), number);
  return std::to_string(number) == index ? Json(number) : Json(index);
}

/// The rows' functions, of which each text has one as its answer.
struct Candidates {
  explicit Candidates(std::span<const data::Record> records) {
    std::unordered_map<uint64_t, int64_t> places;
    for (const data::Record& record : records) {
      if (!record.text("docstring").empty()) {
        texts.emplace_back(record.text("docstring"));
        answers.push_back(program_of_row.size());
      }
      const auto [place, is_new] = places.try_emplace(record.programs_hash(), std::ssize(distinct));
      if (is_new) distinct.emplace_back(record.text("code"));
      program_of_row.push_back(place->second);
    }
  }

  /// Copies of a function rank in the order of their rows, as they do in the predictions.
  std::vector<metrics::Relevance> relevance(size_t text) const {
    const size_t answer = answers[text];
    std::vector all(program_of_row.size(), metrics::Relevance::kWrong);
    for (size_t row = answer + 1; row < all.size(); ++row) {
      if (program_of_row[row] == program_of_row[answer]) all[row] = metrics::Relevance::kIgnored;
    }
    all[answer] = metrics::Relevance::kRight;
    return all;
  }

  std::vector<std::string> texts;
  std::vector<size_t> answers;  // for each text, its row
  std::vector<std::string> distinct;
  std::vector<int64_t> program_of_row;  // in `distinct`
};

void write_search_answers(const Evaluation& evaluation, const Candidates& candidates, const ScoreRows& rows) {
  constexpr int64_t kUsualAnswers = 100;
  for_each_row(candidates.texts.size(), evaluation.records.size(), rows, [&](size_t text, std::span<const float> row) {
    const data::Record& record = evaluation.records[candidates.answers[text]];
    Json line{{"index", index_of(record)}, {"answers", Json::array()}};
    if (!record.text("url").empty()) line["url"] = record.text("url");
    for (const size_t best : metrics::best_candidates(row, evaluation.top > 0 ? evaluation.top : kUsualAnswers)) {
      line["answers"].push_back(as_number_if_one(index_of(evaluation.records[best])));
    }
    evaluation.write(to_text(line, -1));
  });
}

Scores search_scores(const Candidates& candidates, const ScoreRows& rows, const std::string& prefix) {
  Scores sums;
  const size_t functions = candidates.program_of_row.size();
  for_each_row(candidates.texts.size(), functions, rows, [&](size_t text, std::span<const float> row) {
    const std::vector<int64_t> ranks = metrics::ranks_of_right(row, candidates.relevance(text));
    sums[prefix + "mrr"] += metrics::reciprocal_rank(ranks);
    for (const int64_t places : {1, 5, 10}) {
      sums[fmt::format("{}recall_at_{}", prefix, places)] += static_cast<double>(metrics::hits_in_first(ranks, places));
    }
  });
  return averaged(sums, candidates.texts.size());
}

}  // namespace

/// Each docstring against the functions of all rows.
Scores evaluate_search(const Evaluation& evaluation) {
  const Candidates candidates(evaluation.records);
  if (candidates.texts.empty()) {
    throw InputError("no row has a docstring to search with; add `docstring` or `docstring_tokens`");
  }
  const auto embed = [&](const models::Encoder& encoder, std::span<const std::string> all,
                         const infer::Prompt& prompt) {
    return embed_together(evaluation.model, encoder, all, evaluation.compared_pooling(), evaluation.group,
                          evaluation.tally, evaluation.uses_prompts ? prompt : infer::Prompt());
  };
  const models::Description& description = evaluation.model.description();
  const at::Tensor queries = embed(evaluation.model.text_encoder(), candidates.texts, infer::query_prompt(description));
  // Copies share one vector, so that rounding does not order them.
  const at::Tensor programs = kernels::upload(at::tensor(candidates.program_of_row), queries.device());
  const at::Tensor distinct =
      embed(evaluation.model.encoder(), candidates.distinct, infer::document_prompt(description));
  const ScoreRows ours = cosine_rows(queries, distinct.index_select(0, programs));
  if (evaluation.write) write_search_answers(evaluation, candidates, ours);
  if (!evaluation.scored || evaluation.records.size() < 2) return {};
  Scores scores = search_scores(candidates, ours, "");
  evaluation.add_baselines(scores, [&] {
    const metrics::TfIdf tfidf(texts_of(evaluation.records, "code"));
    return search_scores(candidates, tfidf_rows(tfidf, candidates.texts), "tfidf_");
  });
  return scores;
}

}  // namespace cognate::tasks
