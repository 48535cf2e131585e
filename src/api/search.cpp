#include "cognate/search.h"

#include <spdlog/spdlog.h>

#include "api/indexed_sources.h"
#include "data/readers/source/source_text.h"
#include "tasks/spec.h"
#include "tasks/task_model.h"

namespace cognate {
namespace {

void warn_if_text_is_new(const formats::StoredModel& stored, const std::string& path) {
  if (tasks::reads_pairs(stored.task)) {
    spdlog::warn("{} reads an issue and a commit together, and its vectors mean little; use a siamese or twin model",
                 printable(path));
  }
  if (const tasks::TaskSpec* task = tasks::task_of(stored.task); task != nullptr && task->teaches_text) return;
  constexpr const char* kRemedy = "use --code, or a model from `cognate finetune configs/search.yaml`";
  // Released models of text are BERTs with a tokenizer of Hugging Face's, which all that start from them keep.
  if (!stored.options.family().has_text_models || stored.description().tokenizer.kind() == "sentencepiece") {
    spdlog::warn(
        "the encoder of {} never saw text in its training, only code, so its answers to --text mean little; {}",
        printable(path), kRemedy);
  } else if (stored.is_ours()) {
    spdlog::warn("{} was not fine-tuned for search, and never saw text unless its first weights did; {}",
                 printable(path), kRemedy);
  }
}

std::vector<SearchResult> search_for(const ModelSource& model, const std::vector<std::string>& folders,
                                     std::string_view given, bool is_text, const SearchOptions& options) {
  api::check_number("--top", options.top, api::kCounts);
  if (is_blank(given)) throw InputError("the query is empty; give what to search for");
  const std::array query{data::with_unix_line_ends(trimmed(given))};
  const formats::StoredModel stored = api::open_model(model);
  if (is_text) warn_if_text_is_new(stored, model.path);
  const api::IndexedSources sources(model, stored, folders, options,
                                    is_text ? infer::IndexedText::kWithDescription : infer::IndexedText::kCode);
  if (is_text) infer::warn_of_unused_prompts(sources.model.description());
  const auto vectors = is_text ? sources.embedder.embed_text(query) : sources.embedder.embed_code(query);
  std::vector<SearchResult> results;
  for (const auto& [score, place] :
       infer::search(sources.functions, vectors.of_text.front(), sources.embedder.row_format(), options.top)) {
    results.push_back({score, infer::location_of(place)});
  }
  return results;
}

}  // namespace

std::vector<SearchResult> search_text(const ModelSource& model, const std::vector<std::string>& sources,
                                      std::string_view text, const SearchOptions& options) {
  return api::with_plain_errors([&] { return search_for(model, sources, text, /*is_text=*/true, options); });
}

std::vector<SearchResult> search_code(const ModelSource& model, const std::vector<std::string>& sources,
                                      std::string_view code, const SearchOptions& options) {
  return api::with_plain_errors([&] { return search_for(model, sources, code, /*is_text=*/false, options); });
}

}  // namespace cognate
