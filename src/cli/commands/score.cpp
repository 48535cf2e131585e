#include "base/error.h"
#include "base/text.h"
#include "cli/command_line.h"
#include "cli/print_scores.h"
#include "tasks/finetune/prediction_files.h"
#include "tasks/finetune/task_kinds.h"

namespace cognate::cli {
namespace {

struct ScoreArguments {
  std::string predictions;
  std::string task;
  std::string data;
  bool json = false;
};

int score(const ScoreArguments& arguments) {
  const tasks::Scores scores = tasks::score_prediction_file(arguments.task, arguments.predictions, arguments.data);
  if (scores.empty()) {
    throw InputError("{}: scoring {} takes {}; give more data", printable(arguments.data), arguments.task,
                     tasks::task_kind(arguments.task).needs);
  }
  print_scores({{"task", arguments.task}}, scores, arguments.json);
  return 0;
}

}  // namespace

void declare_score(CommandLine& line) {
  const auto [command, arguments] = line.add("score", score, "Score a file of predictions in CodeXGLUE's layout");
  command->add_option("PREDICTIONS", arguments->predictions, "From `predict`, or from any other program")->required();
  command->add_option("--task", arguments->task, "The task")
      ->required()
      ->check(CLI::IsMember({"clones", "search", "summaries"}));
  command
      ->add_option("--data", arguments->data, "The rows with the true answers; for summaries, also idx<TAB>text lines")
      ->required()
      ->type_name("PATH");
  command->add_flag("--json", arguments->json, "Print one JSON object");
}

}  // namespace cognate::cli
