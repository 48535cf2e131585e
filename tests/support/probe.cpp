// Shows the Python tests what the command keeps inside.
//   probe tokens TOKENIZER CORPUS   one line of ids for each example
//   probe gradients MODEL CORPUS POOLING FILE   outputs, and gradients of the sum of their sines
//   probe embed MODEL CODE...       vectors from the public API
//   probe batch CONFIG STEP         one line for each example of that step: its views and targets
//   probe types MODEL CORPUS        for each program, the likeliest type of every piece
//   probe follow MODEL CORPUS ID... for each program, the decoder's log-probability of each id after the first
//   probe windows MODEL LINES       for each line of DeepTyper's, its inputs and the names in them

#include <ATen/ATen.h>

#include <spdlog/fmt/ranges.h>
#include <fstream>
#include "base/process/console.h"
#include "cognate/encoder.h"
#include "data/readers/corpus_reader.h"
#include "data/sampling/loader.h"
#include "formats/json_file.h"
#include "formats/load_model.h"
#include "formats/safetensors.h"
#include "infer/beam_search.h"
#include "models/decoders/writing.h"
#include "models/languages.h"
#include "tasks/task_model.h"
#include "tasks/types/type_head.h"
#include "tasks/types/typed_code.h"
#include "tokenize/codegen/code_tokens.h"
#include "train/config/read_config.h"
#include "train/job.h"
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
  const nn::Sequences input = nn::MicroBatches({ids.begin(), ids.end()}, {.micro_batch_tokens = INT32_MAX})[0];
  const at::Tensor output = model.encoder().encode(input, pooling);
  output.sin().sum().backward();
  nn::NamedTensors results{{"output", output.index_select(0, input.rows.argsort())}};
  for (const auto& [name, tensor] : model.encoder().named_parameters()) {
    if (tensor.grad().defined()) results.push_back({name, tensor.grad()});
  }
  formats::write_safetensors(file, results);
}

void print_batch(const std::string& file, int step) {
  const train::Config config = train::read_new_config(RunConfig::from_file(file));
  const distributed::Group alone;
  const auto store = train::open_shared_corpus(config.data, std::nullopt, alone);
  const train::Job job(config, std::nullopt, *store, alone);
  data::Loader loader(job.batching, job.prepare(),
                      {static_cast<uint64_t>(config.run.seed), {}, UINT64_MAX, 0, 0, 1, 0});
  while (--step > 0) loader.next();
  for (const data::Example& example : loader.next().examples) {
    formats::Json targets = formats::Json::array();
    for (const data::Label& label : example.labels) targets.push_back({label.first, label.id});
    print({{"views", example.views}, {"targets", targets}});
  }
}

/// Calls `use` with each program as an input, and its states.
template <typename Use>
void for_each_program(const models::Model& model, const std::string& corpus, const Use& use) {
  for (const std::string& code : read_programs(corpus)) {
    const data::Tokens ids = model.description().tokenizer.encode(code, model.description().max_length).ids;
    const nn::Sequences input = nn::MicroBatches({ids}, {})[0];
    use(input, model.encoder().states(input).tokens);
  }
}

void print_types(const models::Model& model, const std::string& corpus) {
  for_each_program(model, corpus, [&](const nn::Sequences& /*input*/, const at::Tensor& states) {
    const at::Tensor best = model.part<tasks::TypeHead>().logits(states).argmax(1);
    print(std::vector(best.const_data_ptr<int64_t>(), best.const_data_ptr<int64_t>() + best.numel()));
  });
}

/// Both at once, as in training, and token by token from the cache.
void print_following(const models::Model& model, const std::string& corpus, std::span<const std::string> words) {
  data::Tokens ids;
  for (const std::string& word : words) ids.push_back(std::stoi(word));
  for_each_program(model, corpus, [&](const nn::Sequences& input, const at::Tensor& /*states*/) {
    models::Writing writing(model, input, {0}, at::zeros({model.description().embedding_rows()}));
    formats::Json both;
    double before = 0;
    for (size_t i = 1; i < ids.size(); ++i) {
      const nn::Sequences target = nn::MicroBatches({std::span(ids).first(i + 1)}, {})[0];
      const double loss = models::writing_loss(model, input, target).sum.item<double>();
      both["whole"].push_back(std::exchange(before, loss) - loss);
      both["cached"].push_back(writing.step({ids[i - 1]}, ids[i], 1).asked.item<double>());
    }
    print(both);
  });
}

/// For rows with `code` and a `target`, and perhaps the languages of both.
void print_writing(const models::Model& model, const std::string& rows) {
  const at::NoGradGuard no_grad;
  const models::Description& description = model.description();
  std::ifstream lines(rows);
  for (std::string line; std::getline(lines, line);) {
    const Json row = Json::parse(line);
    const std::string to = row.value("target_language", "");
    const int32_t language = models::find_language(model.part<models::Decoder>().languages(), to).value_or(0);
    const data::Tokens source = description
                                    .encode(row.at("code").get<std::string>(), row.value("language", ""),
                                            row.value("source_length", description.max_length))
                                    .ids;
    data::Tokens target = infer::encode_output(model, row.at("target").get<std::string>(), language, !to.empty()).ids;
    if (const size_t most = row.value("target_length", SIZE_MAX); target.size() > most)
      target.erase(target.begin() + static_cast<int64_t>(most) - 1, target.end() - 1);
    const nn::Sequences input = nn::MicroBatches({source}, {})[0];
    const nn::Sequences output = nn::MicroBatches({target}, {})[0];
    const infer::SearchSettings settings{1, 0, row.at("max_length")};
    print(Json{{"ids", input.host_ids},
               {"target_ids", output.host_ids},
               {"loss",
                models::writing_loss(model, input, output).sum.item<double>() / static_cast<double>(target.size() - 1)},
               {"output", infer::beam_search(model, std::array{std::span(source)}, settings,
                                             std::array{infer::Opening{language}})[0]
                              .ids}});
  }
}

/// For rows with `code` and a `language`.
void print_code_tokens(const std::string& rows) {
  std::ifstream lines(rows);
  for (std::string line; std::getline(lines, line);) {
    const Json row = Json::parse(line);
    const auto code = row.at("code").get<std::string>();
    const auto language = row.at("language").get<std::string>();
    const std::vector<std::string> with_comments = tokenize::code_tokens(code, language, /*keep_comments=*/true);
    print(Json{{"tokens", tokenize::code_tokens(code, language, /*keep_comments=*/false)},
               {"tokens_with_comments", with_comments},
               {"laid_out", tokenize::lay_out_code(fmt::to_string(fmt::join(with_comments, " ")), language)}});
  }
}

void print_windows(const std::string& model, const std::string& lines) {
  const models::Description description = formats::open_model(model).description();
  data::CorpusReader reader({lines}, {.task_format = tasks::find_spec("types")->task_format(data::Use::kScoring)});
  while (const auto record = reader.next()) {
    formats::Json windows;
    for (const auto& [ids, names] : tasks::cut_into_windows(*record, description)) {
      windows.push_back({{"ids", ids}});
      for (const data::Label& name : names) windows.back()["names"].push_back({name.first, name.end});
    }
    print(windows);
  }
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
  const auto task_model = [&] { return tasks::load_task_model(tasks::open_model(words.at(1))); };
  if (words.at(0) == "types") print_types(task_model(), words.at(2));
  if (words.at(0) == "follow") print_following(task_model(), words.at(2), std::span(words).subspan(3));
  if (words.at(0) == "writing") print_writing(task_model(), words.at(2));
  if (words.at(0) == "code") print_code_tokens(words.at(1));
  if (words.at(0) == "windows") print_windows(words.at(1), words.at(2));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
