#include <ATen/ATen.h>

#include "base/process/console.h"
#include "data/readers/tables/csv.h"
#include "infer/embed.h"
#include "infer/finite.h"
#include "metrics/pair_scores.h"
#include "metrics/ranking.h"
#include "tasks/scoring/similarity.h"
#include "tasks/trace/spec.h"
#include "tasks/trace/trace.h"

namespace cognate::tasks {
namespace {

/// The distinct issues or commits of some records.
struct Side {
  /// Its place; none if the record has no such side.
  std::optional<size_t> add(const data::Record& record, std::string_view id, std::string_view text) {
    if (record.text(id).empty()) return std::nullopt;
    const auto [entry, fresh] = places.try_emplace({record.file, record.text(id)}, ids.size());
    if (fresh) {
      ids.push_back(record.text(id));
      texts.emplace_back(record.text(text));
    }
    return entry->second;
  }

  std::vector<std::string_view> ids;
  std::vector<std::string> texts;
  std::map<std::pair<std::string_view, std::string_view>, size_t> places;
};

struct Links {
  explicit Links(std::span<const data::Record> records) {
    for (const data::Record& record : records) {
      const auto issue = issues.add(record, "issue", "docstring");
      const auto commit = commits.add(record, "commit", "code");
      by_issue.resize(issues.ids.size());
      if (issue && commit) by_issue[*issue].push_back(*commit);
    }
  }

  std::vector<metrics::Relevance> relevance(size_t issue) const {
    std::vector all(commits.ids.size(), metrics::Relevance::kWrong);
    for (const size_t commit : by_issue[issue]) all[commit] = metrics::Relevance::kRight;
    return all;
  }

  Side issues;
  Side commits;
  std::vector<std::vector<size_t>> by_issue;
};

ScoreRows cross_rows(const Evaluation& evaluation, const Links& links) {
  const models::Model& model = evaluation.model;
  const auto issues = infer::encode_all(model.description(), links.issues.texts);
  const auto commits = infer::encode_all(model.description(), links.commits.texts);
  const at::NoGradGuard no_grad;
  const size_t pairs = issues.size() * commits.size();
  const at::Tensor odds = gather_rows(model, evaluation.group, pairs, 1, [&](size_t first, size_t end) {
    show_status(fmt::format("{} of {} pairs scored", first, pairs));
    std::vector<tokenize::Encoded> joined;
    for (size_t pair = first; pair < end; ++pair) {
      joined.push_back(
          join_sides(model.description(), issues[pair / commits.size()].ids, commits[pair % commits.size()].ids));
    }
    evaluation.tally["truncated"] += std::ranges::count_if(joined, &tokenize::Encoded::truncated);
    const at::Tensor vectors =
        infer::embed_ids(model, model.encoder(), infer::ids_of(joined), evaluation.compared_pooling());
    return model.part<LinkHead>().score(vectors).unsqueeze(1);
  });
  show_status("");
  infer::require_finite(odds);
  return [all = odds.view({std::ssize(issues), -1})](int64_t first, int64_t end) { return all.slice(0, first, end); };
}

/// A model with no link head scores by cosine similarity.
ScoreRows link_rows(const Evaluation& evaluation, const Links& links) {
  const models::Model& model = evaluation.model;
  const LinkShape shape = LinkShape::of(model.description().task);
  if (shape.reads_pairs()) return cross_rows(evaluation, links);
  const auto embed = [&](const models::Encoder& encoder, const Side& side) {
    return embed_together(model, encoder, side.texts, evaluation.compared_pooling(), evaluation.group,
                          evaluation.tally);
  };
  const at::Tensor issues = embed(model.text_encoder(), links.issues);
  const at::Tensor commits = embed(model.encoder(), links.commits);
  if (shape.architecture.empty()) return cosine_rows(issues, commits);
  return [=, &head = model.part<LinkHead>()](int64_t first, int64_t end) {
    at::Tensor odds = head.score_all(issues.slice(0, first, end), commits);
    infer::require_finite(odds);
    return odds;
  };
}

/// Rankings are averaged over the issues that have a link; F1 and F2 are of all pairs, at the best threshold.
Scores link_scores(const Links& links, const ScoreRows& rows, const std::string& prefix) {
  metrics::PairScores pairs;
  Scores sums;
  size_t queries = 0;
  for_each_row(links.issues.ids.size(), links.commits.ids.size(), rows, [&](size_t issue, std::span<const float> row) {
    const std::vector<metrics::Relevance> relevance = links.relevance(issue);
    for (size_t commit = 0; commit < row.size(); ++commit)
      pairs.add(row[commit], relevance[commit] == metrics::Relevance::kRight);
    const std::vector<int64_t> ranks = metrics::ranks_of_right(row, relevance);
    if (ranks.empty()) return;
    ++queries;
    sums[prefix + "map"] += metrics::average_precision(ranks, ranks.size());
    sums[prefix + "mrr"] += metrics::reciprocal_rank(ranks);
    for (const int places : {1, 2, 3}) {
      sums[fmt::format("{}precision_at_{}", prefix, places)] +=
          static_cast<double>(metrics::hits_in_first(ranks, places)) / places;
    }
  });
  if (!pairs.can_separate()) return {};
  Scores scores = averaged(sums, queries);
  const metrics::Separation separation = pairs.separation();
  scores[prefix + "best_f1"] = separation.best_f1;
  scores[prefix + "best_f2"] = separation.best_f2;
  return scores;
}

}  // namespace

Scores evaluate_trace(const Evaluation& evaluation) {
  const Links links(evaluation.records);
  if (links.issues.ids.empty() || links.commits.ids.empty()) return {};
  const ScoreRows ours = link_rows(evaluation, links);
  if (evaluation.write) {
    evaluation.write("issue_id,commit_id,score\n");
    for_each_row(
        links.issues.ids.size(), links.commits.ids.size(), ours, [&](size_t issue, std::span<const float> row) {
          for (const size_t commit : metrics::best_candidates(row, evaluation.top > 0 ? evaluation.top : row.size())) {
            evaluation.write(fmt::format("{},{},{}\n", data::csv_cell(links.issues.ids[issue]),
                                         data::csv_cell(links.commits.ids[commit]), row[commit]));
          }
        });
  }
  if (!evaluation.scored) return {};
  Scores scores = link_scores(links, ours, "");
  evaluation.add_baselines(scores, [&] {
    return link_scores(links, lexical_rows(metrics::TfIdf(links.commits.texts), links.issues.texts), "tfidf_");
  });
  return scores;
}

}  // namespace cognate::tasks
