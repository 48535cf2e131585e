#include <spdlog/spdlog.h>

#include "api/line_output.h"
#include "api/outputs.h"
#include "base/scratch_folder.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command_line.h"
#include "data/discover/languages.h"
#include "data/pairs/pair_maker.h"
#include "infer/embed.h"
#include "infer/negatives.h"
#include "tasks/task_model.h"

namespace cognate::cli {
namespace {

struct MineArguments {
  InputArguments input;
  ModelArguments model;
  DeviceChoice compute;
  std::string output;
  std::vector<std::string> kinds{data::kPairKinds.begin(), data::kPairKinds.end()};
  int64_t negatives = 3;
  double margin = 0.02;
  int64_t max_length = 256;
};

data::CorpusReader open_pairs(const MineArguments& arguments) {
  data::ReadOptions options{.task_format = tasks::find_spec("search")->task_format(data::Use::kTraining),
                            .longest_text = data::DataOptions().longest_text(),
                            .pairs = arguments.kinds};
  options.task_format.columns.push_back({"line", {"line"}, data::Column::kTag});
  return arguments.input.open(std::move(options));
}

/// Writes the rows, and counts them by kind.
class PairWriter {
 public:
  explicit PairWriter(const std::string& path) : output_(path) {}

  /// With the negatives and scores that the pair has.
  void write(const data::Record& pair) {
    const std::string_view kind = pair.text("kind").empty() ? "docs" : pair.text("kind");
    const bool knows_line = !pair.text("path").empty() && !pair.text("line").empty();
    Json row{{"docstring", pair.text("docstring")},
             {"code", pair.text("code")},
             {"language", pair.text("language")},
             {"path", data::source_kind(pair.file).empty() ? pair.text("path") : pair.file},
             {"line", knows_line ? std::strtoll(pair.values("line").front().c_str(), nullptr, 10) : pair.line},
             {"mined_from", kind}};
    if (!pair.text("repository").empty()) row["repo"] = pair.text("repository");
    if (pair.fields.contains("negatives")) row["negatives"] = pair.fields.at("negatives");
    for (const std::string& score : pair.values("scores")) row["scores"].push_back(std::strtod(score.c_str(), nullptr));
    output_.write(to_text(row, -1));
    ++counts_[std::string(kind)];
    ++rows_;
  }

  void finish() {
    output_.finish();
    std::vector<std::string> shares;
    for (const auto& [kind, count] : counts_) shares.push_back(fmt::format("{} from {}", count, kind));
    spdlog::info("wrote {}: {}", counted(rows_, "pair"), fmt::join(shares, ", "));
  }

 private:
  api::LineOutput output_;
  Tally counts_;
  int64_t rows_ = 0;
};

void write_with_negatives(data::CorpusReader reader, formats::StoredModel stored, const MineArguments& arguments,
                          PairWriter& writer) {
  stored.max_length = std::min(arguments.max_length, stored.options.input_rules().longest);
  models::Model model =
      tasks::has_text_encoder(stored.task) ? tasks::load_task_model(stored) : formats::load_model(stored);
  infer::move_to_device(model, arguments.compute);
  const ScratchFolder scratch;
  const data::RecordStore pairs(std::move(reader), scratch.path());
  const infer::NegativeMiner miner(model, infer::choose_pooling(model, stored.task.pooling), pairs);
  int64_t short_rows = 0;
  int64_t replaced = 0;
  miner.mine(arguments.negatives, arguments.margin, [&](uint64_t id, float positive, auto negatives) {
    data::Record pair = pairs.at(id);
    replaced += pair.fields.contains("negatives") ? 1 : 0;
    short_rows += std::ssize(negatives) < arguments.negatives ? 1 : 0;
    pair.fields["negatives"].clear();
    pair.fields["scores"] = {fmt::format("{}", positive)};
    for (const infer::Negative& negative : negatives) {
      pair.fields["negatives"].emplace_back(pairs.at(negative.pair).text("code"));
      pair.fields["scores"].push_back(fmt::format("{}", negative.score));
    }
    writer.write(pair);
  });
  if (replaced > 0) spdlog::info("the negatives that {} had were replaced", counted(replaced, "row"));
  if (short_rows > 0)
    spdlog::info("{} got fewer negatives, since too few functions keep the margin", counted(short_rows, "pair"));
}

int mine(const MineArguments& arguments) {
  std::optional<formats::StoredModel> stored;
  if (!arguments.model.path.empty()) stored = api::open_model(arguments.model);
  data::CorpusReader reader = open_pairs(arguments);
  data::FileUses uses = stored ? api::uses_of(arguments.model, *stored) : data::FileUses();
  uses.read(reader);
  uses.write(arguments.output, api::kPairs);
  uses.check();
  PairWriter writer(arguments.output);
  if (stored) {
    write_with_negatives(std::move(reader), std::move(*stored), arguments, writer);
  } else {
    while (const std::optional<data::Record> pair = reader.next()) writer.write(*pair);
    api::note_broken(reader);
  }
  writer.finish();
  return 0;
}

}  // namespace

void declare_mine(CommandLine& line) {
  const auto [command, arguments] = line.add(
      "mine", mine, "Write pairs of a text and a function for search, with hard negatives if a model is given");
  arguments->input.declare(*command);
  declare_rows(*command, arguments->input.columns, arguments->input.split);
  declare_output(*command, arguments->output, "The file to write, instead of standard output")->required(false);
  command->add_option("--pairs", arguments->kinds, "Which texts to pair with functions; all if left out")
      ->check(CLI::IsMember(arguments->kinds))
      ->delimiter(',')
      ->allow_extra_args(false);
  CLI::Option* model =
      command->add_option("--model", arguments->model.path, "The model that finds the negatives")->type_name("MODEL");
  command->add_option("--tokenizer", arguments->model.tokenizer, "For a model that carries none")->type_name("PATH");
  command->add_option("--negatives", arguments->negatives, "How many for each pair")
      ->capture_default_str()
      ->check(CLI::Range(1, 256));
  command->add_option("--margin", arguments->margin, "How far a negative's cosine must be below the answer's")
      ->capture_default_str()
      ->check(CLI::Range(0.0, 2.0));
  command
      ->add_option("--max-length", arguments->max_length, "The most tokens of a text or function that the model reads")
      ->capture_default_str()
      ->check(within(api::kLengths));
  declare_compute(*command, arguments->compute);
  for (const char* flag :
       {"--tokenizer", "--negatives", "--margin", "--max-length", "--device", "--precision", "--dimensions"})
    command->get_option(flag)->needs(model);
}

}  // namespace cognate::cli
