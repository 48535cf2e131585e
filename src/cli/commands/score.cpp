#include "api/task_session.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/command_line.h"
#include "cli/printing/print_scores.h"
#include "data/discover/file_uses.h"
#include "tasks/spec.h"

namespace cognate::cli {
namespace {

struct ScoreArguments {
  std::string predictions;
  std::string task;
  std::string data;
  bool json = false;
};

int score(const ScoreArguments& arguments) {
  const tasks::TaskSpec& task = *tasks::find_spec(arguments.task);
  data::FileUses uses;
  uses.read(arguments.predictions);
  uses.read(arguments.data);
  if (task.predicts_plain_text) uses.read(arguments.data);  // once more, to tell its layout
  uses.check();
  const tasks::Scores scores = task.score_file(task, arguments.predictions, arguments.data);
  if (scores.empty()) {
    throw InputError("{}: scoring {} takes {}; give more data", printable(arguments.data), arguments.task,
                     task.scoring_requires);
  }
  print_scores(api::make_evaluation(arguments.task, /*examples=*/0, scores), arguments.json);
  return 0;
}

}  // namespace

void declare_score(CommandLine& line) {
  const auto [command, arguments] = line.add("score", score, "Score a file of predictions in CodeXGLUE's layout");
  command->add_option("PREDICTIONS", arguments->predictions, "From `predict`, or from any other program")->required();
  command->add_option("--task", arguments->task, "The task")
      ->required()
      ->check(CLI::IsMember(tasks::spec_names([](const tasks::TaskSpec& spec) { return spec.score_file != nullptr; })));
  command
      ->add_option("--data", arguments->data, "The rows with the true answers; for summaries, also idx<TAB>text lines")
      ->required()
      ->type_name("PATH");
  command->add_flag("--json", arguments->json, "Print one JSON object");
}

}  // namespace cognate::cli
