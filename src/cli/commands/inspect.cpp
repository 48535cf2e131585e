#include <spdlog/spdlog.h>

#include "cli/arguments.h"
#include "cli/command_line.h"
#include "formats/model_folder.h"
#include "tasks/task_model.h"

namespace cognate::cli {
namespace {

struct InspectArguments {
  ModelArguments model;
  bool json = false;
};

int inspect(const InspectArguments& arguments) {
  const formats::StoredModel stored = api::open_model(arguments.model);
  const models::Encoder encoder(stored.options, stored.vocab_size());
  formats::WeightReader reader(stored);
  reader.read(models::kMainModule, encoder);
  if (stored.tokenizer && stored.task.has_head() && stored.task_problem.empty()) {
    models::Description description = stored.description();
    description.task = stored.task;
    const models::Model whole = tasks::make_model(std::move(description));
    for (const auto& [name, module] : whole.modules()) {
      if (name != models::kMainModule) reader.read(name, *module);
    }
  }
  if (!stored.tokenizer) spdlog::warn("{}", stored.tokenizer_problem);

  Json facts{{"path", stored.path}, {"type", stored.type}};
  if (stored.step) facts["step"] = *stored.step;
  if (stored.is_ours()) facts["format_version"] = formats::kModelVersion;
  if (!stored.task.kind.empty()) facts["task"] = stored.task.kind;
  facts.update(formats::describe(stored.options));
  if (stored.lora.is_on()) facts.update({{"lora_rank", stored.lora.rank}, {"base", stored.base.path}});
  facts.update({{"parameters", encoder.parameter_count()},
                {"embedding_width", encoder.output_width(stored.options.pooling)},
                {"max_length", stored.max_length},
                {"vocab_size", stored.vocab_size()},
                {"tokenizer", stored.tokenizer ? Json(stored.tokenizer->kind()) : Json()},
                {"normalization", stored.tokenizer ? Json(stored.tokenizer->normalization()) : Json()},
                {"tensors_loaded", reader.report().tensors},
                {"left_out", reader.report().left_out}});
  if (arguments.json) {
    fmt::print("{}", formats::to_text(facts));
    return 0;
  }
  for (const auto& [name, value] : facts.items()) {
    fmt::print("{:16} {}\n", name, value.is_string() ? printable(value.get<std::string>(), 4096) : value.dump());
  }
  return 0;
}

}  // namespace

void declare_inspect(CommandLine& line) {
  const auto [command, arguments] = line.add("inspect", inspect, "Check a model and describe it");
  arguments->model.declare(*command);
  command->add_flag("--json", arguments->json, "Print one JSON object");
}

}  // namespace cognate::cli
