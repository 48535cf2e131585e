// Shows the Python tests what the command keeps inside.
//   probe tokens TOKENIZER CORPUS   one line of ids for each example
//   probe gradients MODEL CORPUS POOLING FILE   outputs, and gradients of the sum of their sines
//   probe embed MODEL CODE...       vectors from the public API
//   probe batch CONFIG STEP         one line for each example of that step: its views and targets

#include <ATen/ATen.h>

#include "base/console.h"
#include "cognate/encoder.h"
#include "data/corpus_reader.h"
#include "data/loader.h"
#include "formats/json_file.h"
#include "formats/load_model.h"
#include "formats/safetensors.h"
#include "train/job.h"
#include "train/read_config.h"
#include "train/shared_corpus.h"

namespace cognate {
namespace {

std::vector<std::string> read_programs(const std::string& corpus) {
  data::CorpusReader reader({corpus}, {});
  std::vector<std::string> programs;
  while (const auto record = reader.next()) programs.push_back(record->programs().front());
  return programs;
}

void print(const formats::Json& value) { fmt::print("{}", formats::to_text(value, -1)); }

void print_tokens(const std::string& file, const std::string& corpus) {
  const auto tokenizer = tokenize::Tokenizer::load(file);
  for (const std::string& code : read_programs(corpus)) print(tokenizer.encode(code, 1024).ids);
}

void write_gradients(const std::string& path, const std::string& corpus, const std::string& pooling,
                     const std::string& file) {
  const models::Model model = formats::load_model(path);
  std::vector<data::Tokens> ids;
  for (const std::string& code : read_programs(corpus)) {
    ids.push_back(model.description().tokenizer.encode(code, model.description().max_length).ids);
  }
  for (const at::Tensor& parameter : model.encoder().parameters()) parameter.requires_grad_(true);
  const models::Sequences input = models::MicroBatches({ids.begin(), ids.end()}, {.micro_batch_tokens = INT32_MAX})[0];
  const at::Tensor output = model.encoder().encode(input, pooling);
  output.sin().sum().backward();
  models::NamedTensors results{{"output", output.index_select(0, input.rows.argsort())}};
  for (const auto& [name, tensor] : model.encoder().named_parameters()) {
    if (tensor.grad().defined()) results.push_back({name, tensor.grad()});
  }
  formats::write_safetensors(file, results);
}

void print_batch(const std::string& file, int step) {
  const train::Config config = train::read_new_config(file, {});
  const distributed::Group alone;
  const auto store = train::open_shared_corpus(config.data, std::nullopt, alone);
  const train::Job job(config, std::nullopt, *store, alone);
  data::Loader loader(job.batching, job.prepare(),
                      {static_cast<uint64_t>(config.run.seed), {}, UINT64_MAX, 0, 0, 1, 0});
  while (--step > 0) loader.next();
  for (const data::Example& example : loader.next().examples)
    print({{"views", example.views}, {"targets", example.targets}});
}

}  // namespace
}  // namespace cognate

int main(int argc, char** argv) try {
  using namespace cognate;
  start_console_log();
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.at(0) == "tokens") print_tokens(words.at(1), words.at(2));
  if (words.at(0) == "gradients") write_gradients(words.at(1), words.at(2), words.at(3), words.at(4));
  if (words.at(0) == "embed") print(Encoder::load(words.at(1)).embed({words.begin() + 2, words.end()}));
  if (words.at(0) == "batch") print_batch(words.at(1), std::stoi(words.at(2)));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
