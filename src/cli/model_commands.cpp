#include <spdlog/spdlog.h>

#include "cli/commands.h"
#include "formats/checkpoint.h"
#include "formats/load_model.h"
#include "formats/model_folder.h"

namespace cognate::cli {

int export_model(const Arguments& arguments) {
  formats::export_model(formats::load_model(arguments.source), arguments.output);
  spdlog::info("exported the encoder as {} to {}", arguments.format, printable(arguments.output));
  return 0;
}

int inspect(const Arguments& arguments) {
  const fs::path folder = formats::locate_model(arguments.source);
  models::Model model(formats::read_description(folder));
  formats::read_weights(folder, model);
  const formats::Json config = formats::describe(model.description());

  formats::Json facts{{"path", folder.string()}, {"type", formats::is_checkpoint(folder) ? "checkpoint" : "export"}};
  if (formats::is_checkpoint(folder)) facts["step"] = formats::checkpoint_step(folder);
  facts["format_version"] = config["format_version"];
  facts.update(config["model"]);
  facts.update({{"parameters", model.encoder().parameter_count()},
                {"embedding_width", model.encoder().output_width(model.description().options.pooling)},
                {"max_length", config["max_length"]},
                {"vocab_size", config["tokenizer"]["vocab_size"]},
                {"normalization", config["tokenizer"]["normalization"]}});
  if (arguments.json) {
    fmt::print("{}", formats::to_text(facts));
    return 0;
  }
  for (const auto& [name, value] : facts.items()) {
    fmt::print("{:16} {}\n", name, value.is_string() ? printable(value.get<std::string>(), 4096) : value.dump());
  }
  return 0;
}

}  // namespace cognate::cli
