#include "cli/outputs.h"

#include <spdlog/spdlog.h>

#include <set>

namespace cognate::cli {
namespace {

bool has_early(std::string_view start, std::string_view text, size_t within) { return start.find(text) < within; }

bool starts_like_predictions(std::string_view start) {
  const bool is_summary = start.find('\t') < start.find_first_of(" \n") && !start.starts_with('\t');
  return is_summary || start.starts_with("issue_id,commit_id,score\n") || start.starts_with(R"({"file":)") ||
         (start.starts_with(R"({"index":)") && has_early(start, R"(,"answers":[)", start.find('\n')));
}

}  // namespace

const data::OutputKind kVectors{"vectors", ".npy",
                                [](std::string_view start) { return start.starts_with("\x93NUMPY"); }};
const data::OutputKind kRowPlaces{"places of rows", ".jsonl",
                                  [](std::string_view start) { return start.starts_with(R"({"file":)"); }};
const data::OutputKind kVariants{"variants", ".jsonl .gz",
                                 [](std::string_view start) { return start.starts_with(R"([")"); }};
const data::OutputKind kPredictions{"predictions", ".jsonl .csv .tsv", starts_like_predictions};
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
