#include "cli/task_session.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "base/text.h"
#include "cli/outputs.h"
#include "data/discover/languages.h"
#include "formats/load_model.h"
#include "tasks/task_model.h"

namespace cognate::cli {
namespace {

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

void refuse_idle_flags(const TaskArguments& arguments, const tasks::TaskSpec& kind, const models::TaskShape& shape,
                       bool writes) {
  const bool has_head = kind.name == shape.kind && shape.has_head();
  for (const auto& [flag, is_idle] : {std::pair{"--pool", !arguments.pooling.empty() && has_head},
                                      {"--dimensions", arguments.compute.dimensions > 0 && has_head},
                                      {"--run", !arguments.trec_run.empty() && !kind.is_retrieval},
                                      {"--top", arguments.top > 0 && kind.predicts_singly},
                                      {"--beam", arguments.beam > 0 && !(has_head && kind.takes_beam)},
                                      {"--train", !arguments.known.empty() && !kind.predicts_singly},
                                      {"--adversarial", arguments.adversarial > 0 && !kind.takes_adversarial}}) {
    if (is_idle) throw InputError("{} does not apply to this model on the task {}; leave it out", flag, kind.name);
  }
  if (arguments.top > 0 && !writes && arguments.trec_run.empty())
    throw InputError("--top changes only the predictions; add --predictions FILE");
  data::check_language(arguments.language, "--language");
}

}  // namespace

void TaskArguments::declare_options(CLI::App& command) {
  command.add_option("--task", task, "If left out, the one that the model was fine-tuned for")
      ->check(CLI::IsMember(tasks::spec_names(std::not_fn(&tasks::TaskSpec::leaves_plain_encoder))));
  declare_pooling(command, pooling, "For clones, search and trace: instead of the model's own pooling");
  command.add_option("--top", top, "For clones, search and trace: how many answers to write for each query")
      ->check(CLI::Range(1, INT32_MAX));
  command.add_option("--beam", beam, "Instead of the decoder's own beam; 1 is greedy")->check(CLI::Range(1, 256));
  command.add_option("--max-length", max_length, "Instead of the model's own limit on an input's tokens")
      ->check(CLI::Range(3, 65536));
  command.add_option("--language", language, "Of rows that name none; if left out, it is guessed");
  command.add_flag("--skip-broken", skip_broken, "Leave out broken rows and files, which are otherwise an error");
  input.declare_rows(command);
  model.declare_types(command);
  declare_compute(command, compute);
}

TaskSession::TaskSession(const TaskArguments& arguments, data::Use use)
    : arguments_(arguments),
      use_(use),
      stored_(arguments.model.open()),
      kind_(choose_task(stored_, arguments.task)),
      model_(load()) {
  kind_.check_tokenizer(model_.description().tokenizer);
  infer::move_to_device(model_, arguments.compute);
  infer::choose_pooling(model_, arguments.pooling.empty() ? stored_.task.pooling : arguments.pooling);
}

data::CorpusReader TaskSession::open(const InputArguments& input) const {
  const std::string_view language = data::language_by_name(arguments_.language);
  return input.open({.strict = !arguments_.skip_broken,
                     .whole_files = kind_.layout == data::Layout::kTypedLines,
                     .language = std::string(language.empty() ? arguments_.language : language),
                     .task_format = kind_.task_format(use_)});
}

void TaskSession::open_output(std::initializer_list<const data::CorpusReader*> readers) {
  data::FileUses uses = arguments_.model.uses(stored_);
  for (const data::CorpusReader* reader : readers) uses.read(*reader);
  uses.write(arguments_.output, kind_.predicts_plain_text ? kSummaries : kPredictions);
  if (!arguments_.trec_run.empty()) uses.write(arguments_.trec_run, kTrecRun);
  uses.check();
  if (!arguments_.trec_run.empty()) trec_run_.emplace(arguments_.trec_run);
  if (arguments_.output.empty()) return;
  file_.emplace(staged_.emplace(arguments_.output).path(), O_WRONLY | O_CREAT | O_EXCL);
}

tasks::Scores TaskSession::run(std::span<const data::Record> records, std::span<const data::Record> known) {
  tasks::EvaluationCache cache;
  tasks::Evaluation evaluation{model_, records, alone_, tally_, cache, use_ == data::Use::kScoring};
  if (writes()) evaluation.write = [this](std::string_view line) { write(line); };
  if (trec_run_) evaluation.write_run = [this](std::string_view lines) { trec_run_->write(lines); };
  evaluation.known = known;
  evaluation.pooling = arguments_.pooling;
  evaluation.adversarial = arguments_.adversarial;
  evaluation.beam = arguments_.beam;
  evaluation.top = arguments_.top;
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
  if (staged_) staged_->commit();
  if (trec_run_) trec_run_->finish();
}

models::Model TaskSession::load() {
  refuse_idle_flags(arguments_, kind_, stored_.task, writes());
  if (arguments_.max_length > stored_.options.input_rules().longest) {
    throw InputError("--max-length is {}, but the model has positions for {} tokens; lower it", arguments_.max_length,
                     stored_.options.input_rules().longest);
  }
  if (arguments_.max_length > 0) stored_.max_length = arguments_.max_length;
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

}  // namespace cognate::cli
