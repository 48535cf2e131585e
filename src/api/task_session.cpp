#include "api/task_session.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "api/outputs.h"
#include "base/text.h"
#include "data/discover/languages.h"
#include "formats/load_model.h"
#include "infer/embed.h"
#include "models/decoders/decoder.h"
#include "tasks/task_model.h"
#include "tasks/translate/spec.h"

namespace cognate::api {
namespace {

formats::StoredModel check_and_open(const ModelSource& source, const EvaluateOptions& options) {
  if (!options.task.empty())
    check_choice("--task", options.task, tasks::spec_names(std::not_fn(&tasks::TaskSpec::leaves_plain_encoder)));
  check_compute(options.compute);
  check_optional("--top", options.top, kCounts);
  check_optional("--beam", options.beam, kTries);
  check_optional("--adversarial", options.adversarial, kTries);
  check_optional("--max-length", options.max_length, kLengths);
  check_optional("--output-length", options.output_length, kOutputLengths);
  constexpr double kMostPenalty = models::DecoderOptions::kMostLengthPenalty;
  if (const double penalty = options.length_penalty.value_or(0); !(penalty >= 0 && penalty <= kMostPenalty))
    throw InputError("--length-penalty is {}; give a number from 0 to {}", penalty, kMostPenalty);
  return open_model(source, tasks::usual_language_name(options.to));
}

const tasks::TaskSpec& choose_task(const formats::StoredModel& stored, const std::string& asked) {
  const std::string& own = stored.task.kind;
  if (asked.empty() && tasks::task_of(stored.task) == nullptr) {
    const auto needs_no_head = [](const tasks::TaskSpec& spec) {
      return !spec.leaves_plain_encoder() && !spec.predicts_singly;
    };
    throw InputError("{} was not fine-tuned for a task; add --task {} to use its vectors", printable(stored.path),
                     list_alternatives(tasks::spec_names(needs_no_head)));
  }
  const tasks::TaskSpec& kind = *tasks::find_spec(asked.empty() ? own : asked);
  if (kind.predicts_singly && (kind.name != own || !stored.task.has_head())) {
    throw InputError("{0} has no head for {1}; train one with `cognate finetune configs/{1}.yaml --set init=MODEL`",
                     printable(stored.path), kind.name);
  }
  return kind;
}

void refuse_idle_flags(const EvaluateOptions& options, const tasks::TaskSpec& kind, const models::TaskShape& shape,
                       bool writes) {
  const bool has_head = kind.name == shape.kind && shape.has_head();
  for (const auto& [flag, is_idle] : {std::pair{"--pool", !options.pooling.empty() && has_head},
                                      {"--dimensions", options.compute.dimensions > 0 && has_head},
                                      {"--run", !options.trec_run.empty() && !kind.is_retrieval},
                                      {"--top", options.top > 0 && kind.predicts_singly},
                                      {"--beam", options.beam > 0 && !(has_head && kind.takes_beam)},
                                      {"--output-length", options.output_length > 0 && !kind.takes_beam},
                                      {"--length-penalty", options.length_penalty && !kind.takes_beam},
                                      {"--from", !options.from.empty() && !kind.takes_languages},
                                      {"--to", !options.to.empty() && !kind.takes_languages},
                                      {"--train", !options.train.empty() && !kind.predicts_singly},
                                      {"--adversarial", options.adversarial > 0 && !kind.takes_adversarial}}) {
    if (is_idle) throw InputError("{} does not apply to this model on the task {}; leave it out", flag, kind.name);
  }
  if (options.top > 0 && !writes && options.trec_run.empty())
    throw InputError("--top changes only the predictions; add --predictions FILE");
  data::check_language(options.language, "--language");
}

void prepare_decoder(models::Model& model, const EvaluateOptions& options) {
  const int64_t longest = model.part<models::Decoder>().options().longest_output(model.description().options);
  if (options.output_length > longest) {
    throw InputError("--output-length is {}, but the model has positions for {} tokens; lower it",
                     options.output_length, longest);
  }
  // A step of the search has one token of each row, and needs many rows to be fast.
  constexpr int64_t kCpuTokens = 8192;
  nn::Compute compute = model.compute();
  compute.micro_batch_tokens = std::max(compute.micro_batch_tokens, kCpuTokens);
  model.set_compute(compute);
}

}  // namespace

TaskSession::TaskSession(const ModelSource& source, const EvaluateOptions& options, data::Use use)
    : source_(source),
      options_(options),
      use_(use),
      stored_(check_and_open(source, options)),
      kind_(choose_task(stored_, options.task)),
      model_(load()) {
  kind_.check_tokenizer(model_.description().tokenizer);
  infer::move_to_device(model_, options.compute);
  if (kind_.takes_beam) prepare_decoder(model_, options);
  infer::choose_pooling(model_, options.pooling.empty() ? stored_.task.pooling : options.pooling);
}

data::CorpusReader TaskSession::open(const Input& input) const {
  const std::string_view language = data::language_by_name(options_.language);
  return input.open({.strict = !options_.skip_broken,
                     .whole_files = kind_.layout == data::Layout::kTypedLines,
                     .language = std::string(language.empty() ? options_.language : language),
                     .task_format = kind_.task_format(use_)});
}

void TaskSession::open_output(std::initializer_list<const data::CorpusReader*> readers) {
  data::FileUses uses = uses_of(source_, stored_);
  for (const data::CorpusReader* reader : readers) uses.read(*reader);
  uses.write(options_.predictions, kind_.predicts_plain_text ? kSummaries : kPredictions);
  if (!options_.trec_run.empty()) uses.write(options_.trec_run, kTrecRun);
  uses.check();
  if (!options_.trec_run.empty()) trec_run_.emplace(options_.trec_run);
  if (options_.predictions.empty()) return;
  file_.emplace(staged_.emplace(options_.predictions).path(), O_WRONLY | O_CREAT | O_EXCL);
}

tasks::Scores TaskSession::run(std::span<const data::Record> records, std::span<const data::Record> known) {
  tasks::EvaluationCache cache;
  tasks::Evaluation evaluation{model_, records, alone_, tally_, cache, use_ == data::Use::kScoring};
  if (writes()) evaluation.write = [this](std::string_view line) { write(line); };
  if (trec_run_) evaluation.write_run = [this](std::string_view lines) { trec_run_->write(lines); };
  evaluation.known = known;
  evaluation.pooling = options_.pooling;
  evaluation.adversarial = options_.adversarial;
  evaluation.beam = options_.beam;
  evaluation.output_length = options_.output_length;
  evaluation.length_penalty = options_.length_penalty;
  evaluation.from = options_.from;
  evaluation.to = options_.to;
  evaluation.top = options_.top;
  return kind_.evaluate(evaluation);
}

void TaskSession::finish() {
  if (const int64_t count = count_of(tally_, "truncated"); count > 0) {
    spdlog::info("{} {} truncated at {} tokens", counted(count, "input"), count == 1 ? "was" : "were",
                 model_.description().max_length);
  }
  if (const int64_t count = count_of(tally_, "unparsed"); count > 0) {
    spdlog::warn("{} did not parse, and so got no transforms", counted(count, "program"));
  }
  if (const int64_t count = count_of(tally_, "other language"); count > 0) {
    spdlog::info("left out {} in other languages than {}", counted(count, "function"), printable(options_.from));
  }
  if (staged_) staged_->commit();
  if (trec_run_) trec_run_->finish();
}

models::Model TaskSession::load() {
  refuse_idle_flags(options_, kind_, stored_.task, writes());
  check_max_length(options_.max_length, stored_);
  if (kind_.name == stored_.task.kind && stored_.task_length > 0) stored_.max_length = stored_.task_length;
  if (options_.max_length > 0) stored_.max_length = options_.max_length;
  // A twin's encoder for text serves search too. Any other head serves only its own task.
  const bool whole =
      kind_.name == stored_.task.kind || !stored_.task.has_head() || tasks::has_text_encoder(stored_.task);
  return whole ? tasks::load_task_model(stored_) : formats::load_model(stored_);
}

void TaskSession::write(std::string_view line) {
  if (file_) return file_->write(line);
  if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size())
    throw std::runtime_error("cannot write to standard output");
}

std::vector<data::Record> read_records(data::CorpusReader& reader, size_t most) {
  std::vector<data::Record> records;
  for (std::optional<data::Record> record; records.size() < most && (record = reader.next());)
    records.push_back(std::move(*record));
  return records;
}

}  // namespace cognate::api
