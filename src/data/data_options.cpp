#include "data/data_options.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "data/discover/file_uses.h"
#include "data/discover/languages.h"
#include "data/pairs/pair_maker.h"
#include "data/readers/columns.h"
#include "data/sampling/held_out.h"
#include "tokenize/trainer.h"

namespace cognate::data {

constexpr double kWidestWeights = 1000;

void DataOptions::declare_corpus(Section section) {
  section
      .add("train", &train, "The corpus: source folders or files, globs, files of rows or `hf:` data sets. Required.")
      .path();
  section
      .add("weights", &weights,
           "One number for each entry of `train`: its share of the examples. Without them each example counts once.")
      .range(0)
      .above_least()
      .fixed();
  section.add("valid", &valid, "A held-out corpus, which is scored during the run.").path();
  section.add("valid_fraction", &valid_fraction, "Instead of `valid`, the share of `train` to hold out.")
      .range(0, 0.5)
      .fixed();
  section.add("split_by", &split_by, "What `valid_fraction` keeps on one side.")
      .choices({"file", "repository"})
      .fixed();
  section
      .add("drop_duplicates", &drop_duplicates, "Keep one of the examples of `train` that differ only in white space.")
      .fixed();
  section
      .add("language", &language,
           "The language of rows that do not show theirs, instead of a guess; `other` for one that is not listed.")
      .fixed();
  section.add("whole_files", &whole_files, "Each source file is one example, and is not split into functions.").fixed();
  section.add("include_ignored", &include.ignored, "Also read source files that git ignores.").fixed();
  section.add("include_vendored", &include.vendored, "Also read folders such as `node_modules`.").fixed();
  section.add("include_minified", &include.minified, "Also read minified source files.").fixed();

  section
      .add("edition", &edition,
           "The rules by which files become examples. A run whose config names none resumes with 1.")
      .range(1, 2)
      .fixed();
  section.check({"train"}, [this]() -> std::string {
    return train.empty() ? "data.train is missing; give a source folder or a JSON Lines file" : "";
  });
  section.check({"valid_fraction", "valid"}, [this]() -> std::string {
    return valid_fraction > 0 && !valid.empty() ? "data.valid_fraction and data.valid are both given; keep one" : "";
  });
  section.check({"weights", "train"}, [this]() -> std::string {
    if (weights.empty()) return "";
    if (weights.size() != train.size()) {
      return fmt::format("data.weights has {}, but data.train has {}; give one for each",
                         counted(std::ssize(weights), "number"), counted(std::ssize(train), "input"));
    }
    if (std::ranges::max(weights) <= kWidestWeights * std::ranges::min(weights)) return "";
    return fmt::format("data.weights differ by over {} times; bring them closer, or drop the lightest input",
                       kWidestWeights);
  });
  section.check({"split_by", "valid_fraction"}, [this]() -> std::string {
    return split_by != "file" && valid_fraction == 0
               ? "data.split_by does nothing without data.valid_fraction; set that too"
               : "";
  });
  section.check({"language"}, [this]() -> std::string {
    if (language.empty() || language == "other" || !language_by_name(language).empty()) return "";
    return fmt::format("data.language is {}, which is not known; use a name such as python or ruby, or `other`",
                       printable(language));
  });
}

void DataOptions::declare_pairs(Section section) {
  section
      .add("pairs", &pairs,
           "For `search`: the kinds of text to pair with functions, as `cognate mine` does. Only `docs` are scored.")
      .choices({kPairKinds.begin(), kPairKinds.end()})
      .fixed();
  section
      .add("batch_by", &batch_by,
           "For `search`: a batch has one `source`, or also neighbours by `file`, and no text twice. `auto` is "
           "`source`.")
      .choices({"auto", "source", "file", "nothing"})
      .fixed();
  section
      .add("train_length", &train_length,
           "For `search`: cuts views shorter than `max_length` in training alone, which is faster.")
      .range(3, kMaxLength);
  for (const Role& role : kRoles) {
    section
        .add(fmt::format("columns.{}", role.name), &columns[std::string(role.name)],
             fmt::format("The rows' keys for {}.", role.meaning))
        .fixed();
  }
}

BatchRules DataOptions::batches() const {
  if (batch_by == "nothing" || !task_format.is_retrieval) return {};
  const auto is_source_file = [](const std::string& input) {
    return !source_kind(input).empty() && fs::is_regular_file(input);
  };
  const bool are_parts = train.size() > kMostSources || std::ranges::all_of(train, is_source_file);
  return {.distinct = true, .by_source = !weights.empty() || !are_parts, .by_file = batch_by == "file"};
}

void DataOptions::declare(Section section) {
  declare_corpus(section);
  declare_pairs(section);
  section
      .add("tokenizer", &tokenizer,
           "A tokenizer's file, folder or `hf:` address. Without one, one is trained on the corpus.")
      .path()
      .fixed();
  section.add("vocab_size", &vocab_size, "Pieces of the tokenizer that is trained when none is given; `auto` is 8,000.")
      .range(tokenize::kMinVocabSize, tokenize::kMaxVocabSize)
      .instead_of("tokenizer")
      .fixed();
  section
      .add("names_alike", &names_alike,
           "That tokenizer drops comments and layout, and gives all variables one name. It suits clone detection.")
      .instead_of("tokenizer")
      .fixed();
  section
      .add("split_names", &split_names,
           "Any tokenizer reads text as lower-case words, and splits names into theirs. It suits `decoder.copy`.")
      .fixed();
  section.check({"split_names", "names_alike"}, [this]() -> std::string {
    return split_names && names_alike ? "data.split_names needs the names that data.names_alike drops; remove one" : "";
  });
  section.add("keep_comments", &keep_comments, "CodeGen's tokenizer keeps comments and docstrings, as all others do.")
      .fixed();
  section.add("max_length", &max_length, "Tokens of a view, with `<s>` and `</s>`. The rest is cut off.")
      .range(3, kMaxLength);
  section.add("shuffle", &shuffle, "If false, examples and their variants come in file order.").fixed();
  section.add("subword_alpha", &subword_alpha, "Subword sampling: lower gives more and smaller pieces, but 0 is off.")
      .range(0, 100);
  section
      .add("workers", &workers,
           "Threads that prepare batches. They change no result. `auto` is 2 on the CPU, and with a GPU all but two of "
           "the rank's processors, up to 32.")
      .range(0, 256);
}

ReadOptions DataOptions::read_options(const fs::path& scratch) const {
  return {.interleave = shuffle,
          .held_out_share = valid_fraction,
          .whole_files = whole_files,
          .language = language,
          .include = include,
          .by_repository = split_by == "repository",
          .drop_duplicates = drop_duplicates,
          .weights = weights,
          .scratch = scratch,
          .task_format = task_format,
          .edition = static_cast<Edition>(edition),
          .longest_text = longest_text(),
          .memory_room = memory_room,
          .column_names = columns,
          .pairs = pairs};
}

size_t DataOptions::longest_text() const {
  constexpr size_t kLongestText = 128 << 10;
  constexpr size_t kAmpleBytesPerToken = 8;
  return is_first_edition() || kAmpleBytesPerToken * max_length > kLongestText ? SIZE_MAX : kLongestText;
}

void DataOptions::check_pipes(int ranks) const {
  FileUses uses;
  const auto read = [&](const std::vector<std::string>& inputs, bool twice) {
    for (const std::string& input : inputs) {
      uses.read(input);
      if (twice) uses.read(input);
    }
  };
  read(train, valid_fraction > 0);
  read(valid, ranks > 1);
  uses.check();
}

CorpusReader DataOptions::read_training_corpus(const fs::path& scratch) const { return {train, read_options(scratch)}; }

std::vector<Record> DataOptions::read_held_out(size_t count) const {
  std::vector<Record> records;
  if (valid.empty() && valid_fraction == 0) return records;
  ReadOptions options = read_options({});
  options.held_out = valid.empty();
  // Only to drop duplicates must it read just as training does.
  if (!options.held_out || (!drop_duplicates && pairs.empty())) {
    options.interleave = true;
    options.weights.clear();
  }
  if (!options.held_out) {
    options.task_format.use = Use::kScoring;
    options.split = Split::for_validation();
  }
  options.requires_named_columns = false;
  if (!pairs.empty() && !options.held_out) options.pairs = {"docs"};
  CorpusReader reader(options.held_out ? train : valid, options);
  if (task_format.layout == Layout::kClasses) return sample_classes(reader, count);
  if (task_format.layout == Layout::kTraceTables) return sample_pairs(reader, count, "issue", "commit");
  if (task_format.layout == Layout::kDocumented) return sample_pairs(reader, count, "docstring", "code");
  std::unordered_set<uint64_t> seen;
  while (records.size() < count) {
    auto record = reader.next();
    if (!record) break;
    if (!task_format.task.empty() || seen.insert(record->programs_hash()).second) records.push_back(std::move(*record));
  }
  return records;
}

}  // namespace cognate::data
