#include <spdlog/spdlog.h>

#include <deque>

#include "api/line_output.h"
#include "api/outputs.h"
#include "augment/augmenter.h"
#include "augment/preview.h"
#include "base/process/console.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command_line.h"
#include "data/discover/languages.h"
#include "data/readers/corpus_reader.h"
#include "formats/json_file.h"

namespace cognate::cli {
namespace {

struct AugmentArguments {
  InputArguments input;
  std::string output;
  std::string language;
  std::vector<std::string> transforms;
  int64_t variants = 2;
  int64_t preview = 1;
  int64_t seed = 0;
  bool preserving = false;
  bool whole_files = false;
};

augment::AugmentOptions chosen_transforms(const AugmentArguments& arguments) {
  augment::AugmentOptions options;
  if (!arguments.transforms.empty()) options.select(arguments.transforms);
  if (!arguments.preserving) return options;
  const auto asked = options.probabilities;
  options.keep_behaviour();
  for (size_t i = 0; i < asked.size() && !arguments.transforms.empty(); ++i) {
    if (asked[i] == options.probabilities[i]) continue;
    spdlog::warn("--preserving leaves out {}, which can change behaviour", augment::kTransforms[i].name);
  }
  if (std::ranges::max(options.probabilities) == 0) {
    throw InputError("--preserving leaves none of the transforms; drop it, or name others in --transforms");
  }
  return options;
}

void print_counts(const augment::AugmentOptions& options, const Tally& tally) {
  spdlog::info("{:<20} {:>10} {:>10}", "transform", "fired", "declined");
  for (size_t i = 0; i < augment::kTransforms.size(); ++i) {
    if (options.probabilities[i] == 0) continue;
    const std::string name(augment::kTransforms[i].name);
    spdlog::info("{:<20} {:>10} {:>10}", name, count_of(tally, name + ".fired"), count_of(tally, name + ".declined"));
  }
  for (const std::string& line : augment::describe_unparsed(tally)) spdlog::warn("{}", line);
}

void print_preview(const data::Record& record, const std::vector<std::string>& texts) {
  constexpr int kDefaultWidth = 120;
  const int width = terminal_width() > 0 ? terminal_width() - 1 : kDefaultWidth;
  spdlog::info("{}:{}, and its first variant:\n{}", printable(record.file), record.line,
               augment::side_by_side(texts[0], texts[1], width));
}

int augment_corpus(const AugmentArguments& arguments) {
  data::check_language(arguments.language, "--language");
  const augment::AugmentOptions options = chosen_transforms(arguments);
  data::CorpusReader reader(arguments.input.paths, {.whole_files = arguments.whole_files,
                                                    .whole_rows = true,
                                                    .language = arguments.language,
                                                    .include = arguments.input.include});
  data::FileUses uses;
  uses.read(reader);
  uses.write(arguments.output, api::kVariants);
  uses.check();
  api::LineOutput output(arguments.output);

  // The first examples lend their names to all.
  augment::NamePool pool;
  std::deque<data::Record> waiting;
  std::optional<data::Record> record = reader.next();
  for (; record && !pool.is_full(); record = reader.next()) {
    pool.add(record->programs().front(), record->text("language"));
    waiting.push_back(std::move(*record));
  }

  Tally tally;
  int64_t examples = 0;
  int64_t unchanged = 0;
  const auto write_variants = [&](const data::Record& one) {
    constexpr int kMostNamed = 20;
    const augment::Augmenter augmenter(one.programs().front(), one.text("language"), options);
    augment::count_example(augmenter, one.text("language"), tally);
    if (augmenter.has_grammar() && !augmenter.fault().empty() && count_of(tally, "unparsed") <= kMostNamed) {
      spdlog::warn("{}:{}: {}; it gets only the transforms on text", printable(one.file), one.line, augmenter.fault());
    }
    std::vector<std::string> texts =
        augmenter.with_variants(arguments.variants, Random(arguments.seed).with(examples), pool.names(), tally);
    unchanged += std::ranges::count(texts, texts.front()) - 1;
    if (++examples <= arguments.preview) print_preview(one, texts);
    output.write(formats::to_text(std::move(texts), -1));
    if (examples % 256 == 0) show_status(fmt::format("{} examples", examples));
  };
  for (; !waiting.empty(); waiting.pop_front()) write_variants(waiting.front());
  for (; record; record = reader.next()) write_variants(*record);
  show_status("");
  output.finish();
  api::note_broken(reader);
  print_counts(options, tally);
  spdlog::info("wrote {} of {}; {} {} the same as their original", counted(examples * arguments.variants, "variant"),
               counted(examples, "example"), unchanged, unchanged == 1 ? "is" : "are");
  return 0;
}

}  // namespace

void declare_augment(CommandLine& line) {
  const auto [command, arguments] =
      line.add("augment", augment_corpus, "Write each example and variants of it, as one JSON array a line");
  arguments->input.declare(*command);
  command->add_option("--language", arguments->language, "Of rows that name none; if left out, it is guessed");
  command->add_option("--variants", arguments->variants, "How many of each example")
      ->capture_default_str()
      ->check(CLI::Range(1, 100'000));
  command
      ->add_option("--transforms", arguments->transforms,
                   "Only these, always; or each with a chance, as in reformat=0.5")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_flag("--preserving", arguments->preserving, "Leave out the transforms that can change behaviour");
  command->add_flag("--whole-files", arguments->whole_files, "Do not split source files into functions");
  command->add_option("--seed", arguments->seed, "Another seed gives other variants")->capture_default_str();
  command->add_option("--preview", arguments->preview, "Show this many examples beside a variant, on standard error")
      ->capture_default_str()
      ->check(CLI::NonNegativeNumber);
  declare_output(*command, arguments->output, "The file to write, instead of standard output")->required(false);
}

}  // namespace cognate::cli
