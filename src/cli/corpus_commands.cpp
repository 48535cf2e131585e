#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "base/console.h"
#include "cli/commands.h"
#include "cli/outputs.h"
#include "data/corpus_reader.h"
#include "formats/json_file.h"
#include "formats/load_model.h"
#include "formats/npy.h"
#include "infer/embed.h"
#include "tokenize/trainer.h"

namespace cognate::cli {
namespace {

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

}  // namespace

int embed(const Arguments& arguments) {
  const formats::StoredModel stored = formats::open_model(arguments.source, {arguments.tokenizer, arguments.encoder});
  data::CorpusReader reader(arguments.inputs,
                            {.strict = !arguments.skip_broken, .whole_rows = true, .include = arguments.include});
  data::FileUses uses = uses_of_model(arguments, stored);
  uses.read(reader);
  uses.write(arguments.output, kVectors);
  if (!arguments.rows_file.empty()) uses.write(arguments.rows_file, kRowPlaces);
  uses.check();

  const models::Model model = infer::load_encoder(stored, {arguments.device, arguments.precision}, arguments.pooling);
  const std::string pooling = infer::choose_pooling(model, arguments.pooling);
  std::optional<RowsFile> rows;
  if (!arguments.rows_file.empty()) rows.emplace(arguments.rows_file);
  formats::NpyWriter output(arguments.output, model.encoder().output_width(pooling));

  constexpr size_t kChunkPrograms = 1024;
  constexpr size_t kChunkBytes = 32 << 20;
  int64_t truncated = 0;
  for (auto record = reader.next(); record;) {
    std::vector<std::string> programs;
    for (size_t bytes = 0; record && programs.size() < kChunkPrograms && bytes < kChunkBytes; record = reader.next()) {
      programs.push_back(record->programs().front());
      bytes += programs.back().size();
      if (rows) rows->append(*record);
    }
    const infer::Embeddings chunk = infer::embed(model, programs, pooling);
    output.append(chunk.vectors);
    truncated += chunk.truncated;
    show_status(fmt::format("{} embedded", output.rows()));
  }
  show_status("");
  output.finish();
  if (rows) rows->finish();
  note_broken(reader);
  spdlog::info("wrote {} of width {} ({} pooling) to {}; {} {} truncated at {} tokens", counted(output.rows(), "row"),
               model.encoder().output_width(pooling), pooling, printable(arguments.output), truncated,
               truncated == 1 ? "was" : "were", model.description().max_length);
  return 0;
}

int train_tokenizer(const Arguments& arguments) {
  data::CorpusReader reader(arguments.inputs, {.include = arguments.include});
  data::FileUses uses;
  uses.read(reader);
  uses.write(arguments.output, kTokenizer);
  uses.check();
  tokenize::TokenizerTrainer trainer(arguments.vocab_size);
  int64_t examples = 0;
  for (; const auto record = reader.next(); ++examples) {
    for (const std::string& program : record->programs()) trainer.add(program);
  }
  note_broken(reader);
  spdlog::info("training a tokenizer on {}", counted(examples, "example"));
  const tokenize::Tokenizer tokenizer = trainer.train();
  write_file_atomically(arguments.output, tokenizer.serialized());
  spdlog::info("wrote {} pieces to {}", tokenizer.vocab_size(), printable(arguments.output));
  return 0;
}

}  // namespace cognate::cli
