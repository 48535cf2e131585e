#include <spdlog/spdlog.h>

#include "api/outputs.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command_line.h"
#include "tokenize/names_alike.h"
#include "tokenize/split_names.h"
#include "tokenize/trainer.h"

namespace cognate::cli {
namespace {

struct TokenizerArguments {
  InputArguments input;
  std::string output;
  int64_t vocab_size = 0;
  bool names_alike = false;
  bool split_names = false;
};

int train_tokenizer(const TokenizerArguments& arguments) {
  data::CorpusReader reader(arguments.input.paths, {.include = arguments.input.include});
  data::FileUses uses;
  uses.read(reader);
  uses.write(arguments.output, api::kTokenizer);
  uses.check();
  tokenize::TokenizerTrainer trainer(arguments.vocab_size, arguments.names_alike   ? tokenize::kNamesAlike
                                                           : arguments.split_names ? tokenize::kSplitNames
                                                                                   : "");
  int64_t examples = 0;
  for (; const auto record = reader.next(); ++examples) {
    for (const std::string& program : record->programs()) trainer.add(program);
  }
  api::note_broken(reader);
  spdlog::info("training a tokenizer on {}", counted(examples, "example"));
  const tokenize::Tokenizer tokenizer = trainer.train();
  write_file_atomically(arguments.output, tokenizer.serialized());
  spdlog::info("wrote {} pieces to {}", tokenizer.vocab_size(), printable(arguments.output));
  return 0;
}

}  // namespace

void declare_tokenizer(CommandLine& line) {
  const auto [command, arguments] =
      line.add("tokenizer", train_tokenizer, "Train a SentencePiece model that keeps every byte");
  arguments->input.declare(*command);
  command->add_option("--vocab-size", arguments->vocab_size, "How many pieces")
      ->default_val(tokenize::kDefaultVocabSize)
      ->check(CLI::Range(tokenize::kMinVocabSize, tokenize::kMaxVocabSize));
  command->add_flag("--names-alike", arguments->names_alike,
                    "Drop comments and layout instead, and give all variables one name");
  command
      ->add_flag("--split-names", arguments->split_names,
                 "Read text as lower-case words instead, and split names into theirs")
      ->excludes("--names-alike");
  declare_output(*command, arguments->output, "The .model file to write");
}

}  // namespace cognate::cli
