#include "cli/outputs.h"

#include <spdlog/spdlog.h>

#include <set>
#include "base/text.h"

namespace cognate::cli {
namespace {

bool has_early(std::string_view start, std::string_view text, size_t within) { return start.find(text) < within; }

bool starts_like_predictions(std::string_view start) {
  return start.starts_with("issue_id,commit_id,score\n") || start.starts_with(R"({"file":)") ||
         (start.starts_with(R"({"index":)") && has_early(start, R"(,"answers":[)", start.find('\n')));
}

/// An index, a tab and text.
bool starts_like_summaries(std::string_view start) {
  const std::string_view index = start.substr(0, start.find('\t'));
  return !index.empty() && index.size() < start.size() && printable(index) == index &&
         !has_early(index, " ", index.size());
}

}  // namespace

const data::OutputKind kVectors{"vectors", ".npy",
                                [](std::string_view start) { return start.starts_with("\x93NUMPY"); }};
const data::OutputKind kRowPlaces{"places of rows", ".jsonl",
                                  [](std::string_view start) { return start.starts_with(R"({"file":)"); }};
const data::OutputKind kVariants{"variants", ".jsonl .gz",
                                 [](std::string_view start) { return start.starts_with(R"([")"); }};
const data::OutputKind kPredictions{"predictions", ".jsonl .csv", starts_like_predictions};
const data::OutputKind kSummaries{"summaries", ".tsv", starts_like_summaries};
const data::OutputKind kTokenizer{"tokenizer", ".model",
                                  [](std::string_view start) { return has_early(start, "<unk>", 8); }};
const data::OutputKind kReport{"report", ".html",
                               [](std::string_view start) { return has_early(start, " - Cognate</title>", 2048); }};
const data::OutputKind kExport{"export", "", nullptr};

data::FileUses uses_of_model(const Arguments& arguments, const formats::StoredModel& stored) {
  std::set<fs::path> paths{arguments.source, stored.path};
  for (const auto& entry : stored.contents.tensors) paths.insert(entry.second.file->path());
  data::FileUses uses;
  for (const fs::path& path : paths) uses.read(path, "the model");
  uses.read(arguments.tokenizer, "the tokenizer");
  uses.read(arguments.types, "the list of types");
  return uses;
}

void note_broken(const data::CorpusReader& reader) {
  if (reader.broken() > 0) spdlog::warn("{}", data::describe_broken(reader.broken()));
}

}  // namespace cognate::cli
