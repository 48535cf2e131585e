#include "api/outputs.h"

#include <spdlog/spdlog.h>

#include <set>
#include "base/text.h"
#include "clones/baseline.h"
#include "data/discover/own_files.h"

namespace cognate::api {
namespace {

using data::Likeness;

Likeness sure_if(bool holds) { return holds ? Likeness::kSure : Likeness::kNone; }

Likeness likeness_to_variants(std::string_view start) {
  return start.starts_with(R"([")") ? Likeness::kPossible : Likeness::kNone;
}

Likeness likeness_to_pairs(std::string_view start) {
  return sure_if(start.starts_with(R"({"docstring":")") && start.find(R"(,"mined_from":")") < start.find('\n'));
}

/// An index, a tab and text.
Likeness likeness_to_summaries(std::string_view start) {
  const std::string_view index = start.substr(0, start.find('\t'));
  if (index.empty() || index.size() == start.size() || printable(index) != index) return Likeness::kNone;
  return index == "0" ? Likeness::kSure : Likeness::kPossible;
}

}  // namespace

const data::OutputKind kVectors{"vectors", ".npy",
                                [](std::string_view start) { return sure_if(start.starts_with("\x93NUMPY")); }};
const data::OutputKind kRowPlaces{"places of rows", ".jsonl",
                                  [](std::string_view start) { return sure_if(data::starts_places_of_rows(start)); }};
const data::OutputKind kVariants{"variants", ".jsonl .gz", likeness_to_variants, /*is_corpus=*/true};
const data::OutputKind kPairs{"pairs", ".jsonl .gz", likeness_to_pairs, /*is_corpus=*/true};
const data::OutputKind kTrecRun{"TREC run", ".trec .run", [](std::string_view start) {
                                  return sure_if(start.substr(0, start.find('\n')).ends_with(" cognate"));
                                }};
const data::OutputKind kPredictions{"predictions", ".jsonl .csv",
                                    [](std::string_view start) { return sure_if(data::starts_predictions(start)); }};
const data::OutputKind kSummaries{"summaries", ".tsv", likeness_to_summaries};
const data::OutputKind kTokenizer{"tokenizer", ".model",
                                  [](std::string_view start) { return sure_if(start.find("<unk>") < 8); }};
const data::OutputKind kReport{"report", ".html",
                               [](std::string_view start) { return sure_if(start.find(" - Cognate</title>") < 2048); }};
const data::OutputKind kExport{"export", "", nullptr};
const data::OutputKind kMatches{"matches", "", nullptr};
const data::OutputKind kBaseline{
    "baseline", "", [](std::string_view start) { return sure_if(start.find(clones::kBaselineFormat) < 256); }};
const data::OutputKind kSarif{"SARIF", ".sarif",
                              [](std::string_view start) { return sure_if(start.find(R"("name": "Cognate")") < 256); }};

void note_broken(const data::CorpusReader& reader) {
  if (reader.broken() > 0) spdlog::warn("{}", data::describe_broken(reader.broken()));
}

}  // namespace cognate::api
