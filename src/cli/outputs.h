#pragma once

// What the commands write, and what they all read.

#include "cli/commands.h"
#include "data/file_uses.h"
#include "formats/stored_model.h"

namespace cognate::cli {

extern const data::OutputKind kVectors;
extern const data::OutputKind kRowPlaces;
extern const data::OutputKind kVariants;
extern const data::OutputKind kPredictions;
extern const data::OutputKind kSummaries;
extern const data::OutputKind kTokenizer;
extern const data::OutputKind kReport;
extern const data::OutputKind kExport;
extern const data::OutputKind kMatches;

/// With MODEL and the files that go with it as read.
data::FileUses uses_of_model(const Arguments& arguments, const formats::StoredModel& stored);

void note_broken(const data::CorpusReader& reader);

}  // namespace cognate::cli
