#pragma once

// What the jobs and the commands write.

#include "data/discover/file_uses.h"

namespace cognate::api {

extern const data::OutputKind kVectors;
extern const data::OutputKind kRowPlaces;
extern const data::OutputKind kVariants;
extern const data::OutputKind kPairs;
extern const data::OutputKind kPredictions;
extern const data::OutputKind kTrecRun;
extern const data::OutputKind kSummaries;
extern const data::OutputKind kTokenizer;
extern const data::OutputKind kReport;
extern const data::OutputKind kExport;
extern const data::OutputKind kMatches;
extern const data::OutputKind kBaseline;
extern const data::OutputKind kSarif;

void note_broken(const data::CorpusReader& reader);

}  // namespace cognate::api
