#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "api/outputs.h"
#include "base/process/console.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command_line.h"
#include "formats/json_file.h"
#include "formats/npy.h"
#include "infer/embed.h"
#include "kernels/l2_normalize.h"

namespace cognate::cli {
namespace {

struct EmbedArguments {
  ModelArguments model;
  InputArguments input;
  DeviceChoice compute;
  std::string output;
  std::string pooling;
  std::string rows_file;
  std::string prompt;
  bool normalize = false;
  bool skip_broken = false;
};

/// One line for each row of the embeddings, saying where its program is.
class RowsFile {
 public:
  explicit RowsFile(const fs::path& path) : staged_(path), file_(staged_.path(), O_WRONLY | O_CREAT | O_EXCL) {}

  void append(const data::Record& record) {
    file_.write(formats::to_text({{"file", record.file}, {"line", record.line}, {"name", record.text("name")}}, -1));
  }
  void finish() { staged_.commit(); }

 private:
  Staged staged_;
  File file_;
};

infer::Prompt choose_prompt(const models::Description& description, const std::string& name) {
  if (!name.empty()) return infer::prompt_named(description, name);
  if (const std::string usual = infer::default_prompt_name(description); !usual.empty())
    spdlog::warn("sentence-transformers would use this model's prompt {0}; for that, add --prompt {0}",
                 printable(usual));
  return {};
}

int embed(const EmbedArguments& arguments) {
  const formats::StoredModel stored = api::open_model(arguments.model);
  data::CorpusReader reader = arguments.input.open({.strict = !arguments.skip_broken, .whole_rows = true});
  data::FileUses uses = api::uses_of(arguments.model, stored);
  uses.read(reader);
  uses.write(arguments.output, api::kVectors);
  if (!arguments.rows_file.empty()) uses.write(arguments.rows_file, api::kRowPlaces);
  uses.check();

  const models::Model model = infer::load_encoder(stored, arguments.compute, arguments.pooling);
  const std::string pooling = infer::choose_pooling(model, arguments.pooling);
  const infer::Prompt prompt = choose_prompt(model.description(), arguments.prompt);
  std::optional<RowsFile> rows;
  if (!arguments.rows_file.empty()) rows.emplace(arguments.rows_file);
  formats::NpyWriter output(arguments.output, model.encoder().output_width(pooling));

  constexpr size_t kChunkPrograms = 1024;
  constexpr size_t kChunkBytes = 32 << 20;
  int64_t truncated = 0;
  for (auto record = reader.next(); record;) {
    std::vector<std::string> programs;
    std::vector<std::string> languages;
    for (size_t bytes = 0; record && programs.size() < kChunkPrograms && bytes < kChunkBytes; record = reader.next()) {
      programs.push_back(record->programs().front());
      languages.emplace_back(record->text("language"));
      bytes += programs.back().size();
      if (rows) rows->append(*record);
    }
    const infer::Embeddings chunk = infer::embed(model, programs, pooling, prompt, languages);
    output.append(arguments.normalize ? kernels::l2_normalize(chunk.vectors) : chunk.vectors);
    truncated += chunk.truncated;
    show_status(fmt::format("{} embedded", output.rows()));
  }
  show_status("");
  output.finish();
  if (rows) rows->finish();
  api::note_broken(reader);
  spdlog::info("wrote {} of width {} ({} pooling) to {}; {} {} truncated at {} tokens", counted(output.rows(), "row"),
               model.encoder().output_width(pooling), pooling, printable(arguments.output), truncated,
               truncated == 1 ? "was" : "were", model.description().max_length);
  return 0;
}

}  // namespace

void declare_embed(CommandLine& line) {
  const auto [command, arguments] =
      line.add("embed", embed, "Write one float32 vector for each function, in input order");
  arguments->model.declare(*command);
  arguments->input.declare(*command);
  declare_rows(*command, arguments->input.columns, arguments->input.split);
  declare_output(*command, arguments->output, "The .npy file to write");
  declare_pooling(*command, arguments->pooling);
  declare_compute(*command, arguments->compute);
  command->add_option("--prompt", arguments->prompt, "Put one of the model's prompts, such as query, before each text")
      ->type_name("NAME");
  command->add_flag("--normalize", arguments->normalize, "Give each vector a length of 1");
  command->add_option("--rows", arguments->rows_file, "Also write each row's file, line and name, as JSON Lines")
      ->type_name("PATH");
  command->add_flag("--skip-broken", arguments->skip_broken,
                    "Leave out broken rows and files, which are otherwise an error");
}

}  // namespace cognate::cli
