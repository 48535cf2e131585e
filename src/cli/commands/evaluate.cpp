#include "cli/arguments.h"
#include "cli/command_line.h"
#include "cli/printing/print_scores.h"

namespace cognate::cli {
namespace {

struct EvaluateArguments : TaskArguments {
  bool json = false;
};

int evaluate(const EvaluateArguments& arguments) {
  print_scores(cognate::evaluate(arguments.model, arguments.paths, arguments), arguments.json);
  return 0;
}

}  // namespace

void declare_evaluate(CommandLine& line) {
  const auto [command, arguments] = line.add("evaluate", evaluate, "Score a model on a task, beside a baseline");
  arguments->declare(*command, "--data");
  command
      ->add_option("--train", arguments->train,
                   "What the baseline of a head or decoder learns from, instead of the rest of --data")
      ->type_name("INPUT");
  command
      ->add_option("--adversarial", arguments->adversarial,
                   "For clones: also the worst case over this many transformed copies")
      ->check(within(api::kTries));
  command->add_option("--predictions", arguments->predictions, "Also write the predictions to this file")
      ->type_name("PATH");
  command->add_option("--run", arguments->trec_run, "For search: also write the ranking to this file, as a TREC run")
      ->type_name("PATH");
  command->add_flag("--json", arguments->json, "Print one JSON object");
}

}  // namespace cognate::cli
