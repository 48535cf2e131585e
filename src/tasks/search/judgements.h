#pragma once

#include "data/store/record.h"
#include "metrics/ranking.h"

namespace cognate::tasks {

/// The queries and the documents among some records, and which documents answer each query. A row with a text is a
/// query, and its own code is the answer. A benchmark's queries name their answers. It refers to the records.
class Judgements {
 public:
  struct Answer {
    size_t document;
    double grade;
  };
  struct Query {
    const data::Record* record;
    std::vector<Answer> answers;
    std::vector<double> grades;  // of all its answers, even those that the corpus lacks
  };

  explicit Judgements(std::span<const data::Record> records);

  /// Of each document. Copies of a row's function rank in the order of their rows, as they do in the predictions.
  std::vector<metrics::Relevance> relevance(const Query& query) const;

  std::vector<Query> queries;
  std::vector<std::string> texts;  // of the queries
  std::vector<const data::Record*> documents;
  std::vector<std::string> distinct;         // the documents' code
  std::vector<int64_t> program_of_document;  // in `distinct`
};

}  // namespace cognate::tasks
