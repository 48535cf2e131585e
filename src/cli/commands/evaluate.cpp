#include "cli/command_line.h"
#include "cli/outputs.h"
#include "cli/printing/print_scores.h"
#include "cli/task_session.h"

namespace cognate::cli {
namespace {

struct EvaluateArguments : TaskArguments {
  bool json = false;
};

int evaluate(const EvaluateArguments& arguments) {
  TaskSession session(arguments, data::Use::kScoring);
  data::CorpusReader scored = session.open(arguments.input);
  InputArguments training = arguments.input;
  training.paths = arguments.known;
  training.split.clear();
  training.is_for_training = true;
  data::CorpusReader known = session.open(training);
  session.open_output({&scored, &known});
  const auto read_all = [&](data::CorpusReader& reader) {
    std::vector<data::Record> records = read_records(reader);
    note_broken(reader);
    return records;
  };
  const std::vector<data::Record> records = read_all(scored);
  const tasks::Scores scores = session.run(records, read_all(known));
  if (scores.empty()) {
    throw InputError("{}: scoring {} takes {}; give more data", printable(arguments.input.paths.front()),
                     session.kind().name, session.kind().scoring_requires);
  }
  session.finish();
  // A benchmark's examples are its queries.
  const auto queries = std::ranges::count_if(records, [](const auto& one) { return one.fields.contains("relevant"); });
  print_scores({{"task", session.kind().name}, {"examples", queries > 0 ? queries : std::ssize(records)}}, scores,
               arguments.json);
  return 0;
}

}  // namespace

void declare_evaluate(CommandLine& line) {
  const auto [command, arguments] = line.add("evaluate", evaluate, "Score a model on a task, beside a baseline");
  arguments->model.declare(*command);
  arguments->input.declare(*command, "--data");
  arguments->declare_options(*command);
  command
      ->add_option("--train", arguments->known,
                   "What the baseline of a head or decoder learns from, instead of the rest of --data")
      ->type_name("INPUT");
  command
      ->add_option("--adversarial", arguments->adversarial,
                   "For clones: also the worst case over this many transformed copies")
      ->check(CLI::Range(1, 256));
  command->add_option("--predictions", arguments->output, "Also write the predictions to this file")->type_name("PATH");
  command->add_option("--run", arguments->trec_run, "For search: also write the ranking to this file, as a TREC run")
      ->type_name("PATH");
  command->add_flag("--json", arguments->json, "Print one JSON object");
}

}  // namespace cognate::cli
