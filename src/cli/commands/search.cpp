#include <spdlog/spdlog.h>

#include "cli/command_line.h"
#include "cli/indexed_sources.h"
#include "cli/outputs.h"
#include "cli/printing/print_matches.h"
#include "data/readers/source/source_text.h"
#include "tasks/spec.h"
#include "tasks/task_model.h"

namespace cognate::cli {
namespace {

struct SearchArguments : IndexArguments {
  std::string code;  // the file
  std::string text;
};

void warn_if_text_is_new(const formats::StoredModel& stored, const SearchArguments& arguments) {
  if (tasks::reads_pairs(stored.task)) {
    spdlog::warn("{} reads an issue and a commit together, and its vectors mean little; use a siamese or twin model",
                 printable(arguments.model.path));
  }
  if (const tasks::TaskSpec* task = tasks::task_of(stored.task); task != nullptr && task->teaches_text) return;
  constexpr const char* kRemedy = "use --code, or a model from `cognate finetune configs/search.yaml`";
  // Released models of text are BERTs with a tokenizer of Hugging Face's, which all that start from them keep.
  if (!stored.options.family().has_text_models || stored.description().tokenizer.kind() == "sentencepiece") {
    spdlog::warn(
        "the encoder of {} never saw text in its training, only code, so its answers to --text mean little; {}",
        printable(arguments.model.path), kRemedy);
  } else if (stored.is_ours()) {
    spdlog::warn("{} was not fine-tuned for search, and never saw text unless its first weights did; {}",
                 printable(arguments.model.path), kRemedy);
  }
}

std::string read_query(const SearchArguments& arguments) {
  const bool is_text = arguments.code.empty();
  const std::string source = is_text ? "the query" : printable(arguments.code);
  if (std::error_code missing; !is_text && arguments.code != "-" && !fs::exists(arguments.code, missing)) {
    throw InputError("{} does not exist; --code takes a file, or - for standard input", source);
  }
  const std::string text =
      is_text ? arguments.text : decode_text(read_file(arguments.code == "-" ? "/dev/stdin" : arguments.code, 1 << 20));
  if (is_blank(text)) throw InputError("{} is empty; give what to search for", source);
  if (!is_text && data::is_binary(text)) throw InputError("{} is binary; give a file of source code", source);
  return data::with_unix_line_ends(trimmed(text));
}

int search(const SearchArguments& arguments) {
  constexpr int64_t kDefaultTop = 10;
  data::FileUses uses;
  uses.read(arguments.code);
  uses.write("", kMatches);
  uses.check();
  const std::array query{read_query(arguments)};
  const formats::StoredModel stored = arguments.model.open();
  const bool is_text = arguments.code.empty();
  if (is_text) warn_if_text_is_new(stored, arguments);
  const IndexedSources sources(stored, arguments,
                               is_text ? infer::IndexedText::kWithDescription : infer::IndexedText::kCode);
  if (is_text) infer::warn_of_unused_prompts(sources.model.description());
  const auto vectors = is_text ? sources.embedder.embed_text(query) : sources.embedder.embed_code(query);
  (arguments.json ? print_json : print_table)(infer::search(sources.functions, vectors.of_text.front(),
                                                            sources.embedder.row_format(),
                                                            arguments.top > 0 ? arguments.top : kDefaultTop));
  return 0;
}

}  // namespace

void declare_search(CommandLine& line) {
  const auto [command, arguments] =
      line.add("search", search, "Find the functions that are most like some code, or that a text describes");
  arguments->declare(*command, "How many results; 10 if left out");
  CLI::App* query = command->add_option_group("Query")->footer("")->require_option(1);
  query->add_option("--code", arguments->code, "A file with the code to look for, or - for standard input")
      ->type_name("FILE");
  query->add_option("--text", arguments->text, "What the function does, in words")->type_name("QUERY");
}

}  // namespace cognate::cli
