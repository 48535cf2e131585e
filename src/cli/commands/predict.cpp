#include "api/outputs.h"
#include "api/task_session.h"
#include "base/process/console.h"
#include "cli/arguments.h"
#include "cli/command_line.h"

namespace cognate::cli {
namespace {

int predict(const TaskArguments& arguments) {
  constexpr size_t kChunkRecords = 512;
  api::TaskSession session(arguments.model, arguments, data::Use::kPredicting);
  data::CorpusReader reader = session.open({arguments.paths, arguments.include, arguments.columns, arguments.split});
  session.open_output({&reader});
  const size_t chunk = session.kind().predicts_singly ? kChunkRecords : SIZE_MAX;
  for (std::vector<data::Record> records; !(records = api::read_records(reader, chunk)).empty();) {
    session.run(records);
    if (!arguments.predictions.empty()) show_status(fmt::format("{} predicted", records.back().id + 1));
  }
  show_status("");
  api::note_broken(reader);
  session.finish();
  return 0;
}

}  // namespace

void declare_predict(CommandLine& line) {
  const auto [command, arguments] = line.add("predict", predict, "Write a model's predictions, which need no labels");
  arguments->declare(*command, "INPUT");
  declare_output(*command, arguments->predictions, "The file to write, instead of standard output")->required(false);
}

}  // namespace cognate::cli
