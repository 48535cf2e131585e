#include "cognate/evaluate.h"

#include "api/outputs.h"
#include "api/task_session.h"
#include "metrics/baselines.h"

namespace cognate {
namespace {

std::vector<data::Record> read_all_records(data::CorpusReader& reader) {
  std::vector<data::Record> records = api::read_records(reader);
  api::note_broken(reader);
  return records;
}

Evaluation score_model(const ModelSource& model, const std::vector<std::string>& data, const EvaluateOptions& options) {
  api::TaskSession session(model, options, data::Use::kScoring);
  data::CorpusReader scored = session.open({data, options.include, options.columns, options.split});
  data::CorpusReader known = session.open({options.train, options.include, options.columns, "", true});
  session.open_output({&scored, &known});
  const std::vector<data::Record> records = read_all_records(scored);
  const tasks::Scores scores = session.run(records, read_all_records(known));
  if (scores.empty()) {
    throw InputError("{}: scoring {} takes {}; give more data", printable(data.front()), session.kind().name,
                     session.kind().scoring_requires);
  }
  session.finish();
  // A benchmark's examples are its queries.
  const auto queries = std::ranges::count_if(records, [](const auto& one) { return one.fields.contains("relevant"); });
  return api::make_evaluation(session.kind().name, queries > 0 ? queries : std::ssize(records), scores);
}

}  // namespace

Evaluation api::make_evaluation(std::string_view task, int64_t examples, const tasks::Scores& scores) {
  Evaluation evaluation{std::string(task), examples, tasks::scores_of(scores, ""), {}};
  for (const std::string_view baseline : metrics::kBaselines) {
    if (Metrics theirs = tasks::scores_of(scores, baseline); !theirs.empty())
      evaluation.baselines.emplace(baseline, std::move(theirs));
  }
  return evaluation;
}

Evaluation evaluate(const ModelSource& model, const std::vector<std::string>& data, const EvaluateOptions& options) {
  if (data.empty()) throw InputError("there is no data to score on; give rows, or their file");
  return api::with_plain_errors([&] { return score_model(model, data, options); });
}

}  // namespace cognate
