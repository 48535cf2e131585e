#include "base/process/console.h"
#include "cli/command_line.h"
#include "cli/outputs.h"
#include "cli/task_session.h"

namespace cognate::cli {
namespace {

int predict(const TaskArguments& arguments) {
  constexpr size_t kChunkRecords = 512;
  TaskSession session(arguments, data::Use::kPredicting);
  data::CorpusReader reader = session.open(arguments.input);
  session.open_output({&reader});
  const size_t chunk = session.kind().predicts_singly ? kChunkRecords : SIZE_MAX;
  for (std::vector<data::Record> records; !(records = read_records(reader, chunk)).empty();) {
    session.run(records);
    if (!arguments.output.empty()) show_status(fmt::format("{} predicted", records.back().id + 1));
  }
  show_status("");
  note_broken(reader);
  session.finish();
  return 0;
}

}  // namespace

void declare_predict(CommandLine& line) {
  const auto [command, arguments] = line.add("predict", predict, "Write a model's predictions, which need no labels");
  arguments->model.declare(*command);
  arguments->input.declare(*command);
  arguments->declare_options(*command);
  declare_output(*command, arguments->output, "The file to write, instead of standard output")->required(false);
}

}  // namespace cognate::cli
