#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "cli/commands.h"
#include "cli/outputs.h"
#include "data/languages.h"
#include "data/source_text.h"
#include "formats/load_model.h"
#include "hub/repository.h"
#include "infer/embed.h"
#include "infer/indexer.h"
#include "infer/matches.h"

namespace cognate::cli {
namespace {

models::Model load_for_index(const formats::StoredModel& stored, const Arguments& arguments) {
  const bool twin = stored.task.architecture == "twin" && !arguments.text.empty();
  models::Model model = twin ? formats::load_task_model(stored) : formats::load_model(stored);
  infer::move_to_device(model, {arguments.device, arguments.precision});
  return model;
}

/// Only a source file could be both read and standard output, so the folders are seldom walked for this.
void check_standard_output(const formats::StoredModel& stored, const Arguments& arguments) {
  data::FileUses uses = uses_of_model(arguments, stored);
  uses.read(arguments.code);
  if (std::error_code closed; !data::source_kind(fs::read_symlink("/proc/self/fd/1", closed)).empty()) {
    for (const std::string& place : arguments.inputs) {
      for (const data::CorpusFile& file : data::list_sources(place, arguments.include).files) uses.read(file.path);
    }
  }
  uses.write("", kMatches);
  uses.check();
}

/// The model, and the functions of the folders with its vectors.
struct IndexedSources {
  IndexedSources(const formats::StoredModel& stored, const Arguments& arguments)
      : model(load_for_index(stored, arguments)),
        embedder(model,
                 infer::choose_pooling(model, arguments.pooling.empty() ? stored.task.pooling : arguments.pooling)) {
    check_standard_output(stored, arguments);
    const std::string place = hub::is_address(arguments.source)
                                  ? arguments.source
                                  : (fs::weakly_canonical(fs::absolute(arguments.source)) / "").string();
    const infer::Indexer indexer(
        embedder,
        fmt::format("{} {} {}{}", place, arguments.encoder, arguments.pooling,
                    model.compute().is_mixed() ? " " + arguments.precision : ""),
        arguments.index, arguments.include,
        arguments.text.empty() ? infer::IndexedText::kCode : infer::IndexedText::kWithDescription);
    indexes = indexer.update(arguments.inputs);
    functions = infer::list_functions(indexes, arguments.min_lines);
    if (!functions.empty()) return;
    throw InputError("{} holds no function{}", printable(arguments.inputs.front()),
                     arguments.min_lines > 1 ? fmt::format(" of {} lines; lower --min-lines", arguments.min_lines)
                                             : "; give other code");
  }

  models::Model model;
  infer::ChunkEmbedder embedder;
  std::vector<infer::Index> indexes;
  std::vector<infer::Place> functions;
};

void warn_if_text_is_new(const formats::StoredModel& stored, const Arguments& arguments) {
  if (stored.task.architecture == "cross") {
    spdlog::warn("{} reads an issue and a commit together, and its vectors mean little; use a siamese or twin model",
                 printable(arguments.source));
  }
  if (stored.task.kind == "search" || stored.task.kind == "trace") return;
  constexpr const char* kRemedy = "use --code, or a model from `cognate finetune configs/search.yaml`";
  // Released models of text are BERTs with a tokenizer of Hugging Face's, which all that start from them keep.
  if (stored.options.kind != "bert" || stored.description().tokenizer.kind() == "sentencepiece") {
    spdlog::warn(
        "the encoder of {} never saw text in its training, only code, so its answers to --text mean little; {}",
        printable(arguments.source), kRemedy);
  } else if (stored.is_ours()) {
    spdlog::warn("{} was not fine-tuned for search, and never saw text unless its first weights did; {}",
                 printable(arguments.source), kRemedy);
  }
}

std::string read_query(const Arguments& arguments) {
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

double rounded(float score) { return std::round(score * 1e6) / 1e6; }

Json describe_place(const infer::Place& place) {
  const infer::IndexedFunction& function = *place.function;
  Json entry{
      {"file", place.file->path}, {"line", function.line}, {"last_line", function.last_line}, {"name", function.name}};
  if (!function.qualified_name.empty()) entry["qualified_name"] = function.qualified_name;
  return entry;
}

/// One array, with a line for each match.
void print_json(std::span<const infer::Match> matches) {
  fmt::print("[");
  for (const infer::Match& match : matches) {
    Json entry{{"score", rounded(match.score)}};
    if (match.places.size() == 1) {
      entry.update(describe_place(match.places.front()));
    } else {
      for (const infer::Place& place : match.places) entry["functions"].push_back(describe_place(place));
    }
    fmt::print("{}\n{}", &match == matches.data() ? "" : ",", trimmed(to_text(entry, -1)));
  }
  fmt::print("\n]\n");
}

void print_table(std::span<const infer::Match> matches) {
  constexpr size_t kMostPlaces = 10;
  constexpr size_t kWidestColumn = 70;
  const auto shown = [](const infer::Match& match) {
    return std::span(match.places).first(std::min(+kMostPlaces, match.places.size()));
  };
  const auto where = [](const infer::Place& place) {
    return fmt::format("{}:{}", printable(place.file->path, 4096), place.function->line);
  };
  size_t column = 0;
  for (const infer::Match& match : matches) {
    for (const infer::Place& place : shown(match)) column = std::max(column, where(place).size());
  }
  for (const infer::Match& match : matches) {
    if (match.places.size() > 1 && &match != matches.data()) fmt::print("\n");
    std::string score = fmt::format("{:.3f}", match.score);
    for (const infer::Place& place : shown(match)) {
      const infer::IndexedFunction& function = *place.function;
      const std::string& name = function.qualified_name.empty() ? function.name : function.qualified_name;
      fmt::print("{:>6}  {:{}}  {}({})\n", std::exchange(score, ""), where(place), std::min(column, kWidestColumn),
                 name.empty() ? "" : printable(name, 120) + " ",
                 counted(function.last_line - function.line + 1, "line"));
    }
    if (match.places.size() > kMostPlaces) fmt::print("{:8}and {} more\n", "", match.places.size() - kMostPlaces);
  }
}

bool is_copies(const infer::Match& match) { return match.places[0].function->hash == match.places[1].function->hash; }

/// The `top` best, in which copies take at most half if there are pairs for the rest.
std::vector<infer::Match> choose_for_table(std::span<const infer::Match> all, int64_t top) {
  int64_t room_for_copies = std::max((top + 1) / 2, top - std::ranges::count_if(all, std::not_fn(is_copies)));
  std::vector<infer::Match> chosen;
  for (const infer::Match& match : all) {
    if (std::ssize(chosen) < top && (!is_copies(match) || room_for_copies-- > 0)) chosen.push_back(match);
  }
  return chosen;
}

}  // namespace

int search(const Arguments& arguments) {
  constexpr int64_t kDefaultTop = 10;
  const std::array query{read_query(arguments)};
  const formats::StoredModel stored = formats::open_model(arguments.source, {arguments.tokenizer, arguments.encoder});
  const bool is_text = arguments.code.empty();
  if (is_text) warn_if_text_is_new(stored, arguments);
  const IndexedSources sources(stored, arguments);
  const auto vectors = is_text ? sources.embedder.embed_text(query) : sources.embedder.embed_code(query);
  (arguments.json ? print_json
                  : print_table)(infer::search(sources.functions, vectors.of_text.front(), sources.embedder.width(),
                                               arguments.top > 0 ? arguments.top : kDefaultTop));
  return 0;
}

int clones(const Arguments& arguments) {
  constexpr int64_t kDefaultShown = 20;
  const IndexedSources sources(formats::open_model(arguments.source, {arguments.tokenizer, arguments.encoder}),
                               arguments);
  std::vector<infer::Match> matches =
      infer::find_clones(sources.functions, sources.embedder.width(), static_cast<float>(arguments.threshold));
  const int64_t found = std::ssize(matches);
  const int64_t copies = std::ranges::count_if(matches, is_copies);
  if (!arguments.json) {
    matches = choose_for_table(matches, arguments.top > 0 ? arguments.top : kDefaultShown);
  } else if (arguments.top > 0) {
    matches.resize(std::min(arguments.top, found));
  }
  (arguments.json ? print_json : print_table)(matches);
  std::fflush(stdout);
  spdlog::info("found {} of copies, and {} with a score of {} or more{}", counted(copies, "group"),
               counted(found - copies, "pair"), arguments.threshold,
               found == 0                    ? "; try a lower --threshold"
               : found > std::ssize(matches) ? fmt::format("; --top shows more than these {}", matches.size())
                                             : "");
  return 0;
}

}  // namespace cognate::cli
