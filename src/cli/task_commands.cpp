#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "base/console.h"
#include "base/json.h"
#include "cli/commands.h"
#include "cli/outputs.h"
#include "data/languages.h"
#include "formats/load_model.h"
#include "infer/embed.h"
#include "metrics/baselines.h"
#include "tasks/finetune/prediction_files.h"
#include "tasks/finetune/task_kinds.h"

namespace cognate::cli {
namespace {

const tasks::TaskKind& choose_task(const formats::StoredModel& stored, const std::string& asked) {
  const std::string& own = stored.task.kind;
  if (asked.empty() && std::ranges::count(tasks::task_names(), own) == 0 && own != "deobfuscate") {
    throw InputError("{} was not fine-tuned for a task; add --task clones, search or trace to use its vectors",
                     printable(stored.path));
  }
  const tasks::TaskKind& kind = tasks::task_kind(asked.empty() ? own : asked);
  if (kind.predicts_singly && kind.name != own) {
    throw InputError("{0} has no head for {1}; train one with `cognate finetune configs/{1}.yaml --set init=MODEL`",
                     printable(stored.path), kind.name);
  }
  return kind;
}

void refuse_idle_flags(const Arguments& arguments, const tasks::TaskKind& kind, const models::TaskShape& shape,
                       bool writes) {
  const bool has_head = kind.name == shape.kind && shape.has_head();
  for (const auto& [flag, is_idle] : {std::pair{"--pool", !arguments.pooling.empty() && has_head},
                                      {"--top", arguments.top > 0 && kind.predicts_singly},
                                      {"--beam", arguments.beam > 0 && !(has_head && shape.has_decoder())},
                                      {"--train", !arguments.known.empty() && !kind.predicts_singly},
                                      {"--adversarial", arguments.adversarial > 0 && kind.name != "clones"}}) {
    if (is_idle) throw InputError("{} does not apply to this model on the task {}; leave it out", flag, kind.name);
  }
  if (arguments.top > 0 && !writes) throw InputError("--top changes only the predictions; add --predictions FILE");
  data::check_language(arguments.language, "--language");
}

/// A model at work on a task, and where its predictions go.
class Session {
 public:
  Session(const Arguments& arguments, data::Use use)
      : arguments_(arguments),
        use_(use),
        stored_(formats::open_model(
            arguments.source,
            {.tokenizer = arguments.tokenizer, .encoder = arguments.encoder, .types = arguments.types})),
        kind_(choose_task(stored_, arguments.task)),
        model_(load()) {
    infer::move_to_device(model_, {arguments.device, arguments.precision});
    if (!arguments.pooling.empty()) infer::choose_pooling(model_, arguments.pooling);
  }

  const tasks::TaskKind& kind() const { return kind_; }

  data::CorpusReader open(const std::vector<std::string>& inputs) const {
    const std::string_view language = data::language_by_name(arguments_.language);
    return {inputs,
            {.strict = !arguments_.skip_broken,
             .whole_files = kind_.layout == data::Layout::kTypedLines,
             .language = std::string(language.empty() ? arguments_.language : language),
             .include = arguments_.include,
             .purpose = kind_.purpose(use_)}};
  }

  /// Comes before any of them is read.
  void open_output(std::initializer_list<const data::CorpusReader*> readers) {
    data::FileUses uses = uses_of_model(arguments_, stored_);
    for (const data::CorpusReader* reader : readers) uses.read(*reader);
    uses.write(arguments_.output, kind_.name == "summaries" ? kSummaries : kPredictions);
    uses.check();
    if (arguments_.output.empty()) return;
    file_.emplace(staged_.emplace(arguments_.output).path(), O_WRONLY | O_CREAT | O_EXCL);
  }

  tasks::Scores run(std::span<const data::Record> records, std::span<const data::Record> known = {}) {
    tasks::Memo memo;
    tasks::Trial trial{model_, records, alone_, tally_, memo, use_ == data::Use::kScoring};
    if (writes()) trial.write = [this](std::string_view line) { write(line); };
    trial.known = known;
    trial.pooling = arguments_.pooling;
    trial.adversarial = arguments_.adversarial;
    trial.beam = arguments_.beam;
    trial.top = arguments_.top;
    return kind_.evaluate(trial);
  }

  void finish() {
    if (const int64_t count = count_of(tally_, "truncated"); count > 0) {
      spdlog::info("{} {} truncated at {} tokens", counted(count, "input"), count == 1 ? "was" : "were",
                   model_.description().max_length);
    }
    if (const int64_t count = count_of(tally_, "unparsed"); count > 0) {
      spdlog::warn("{} did not parse, and so got no transforms", counted(count, "program"));
    }
    if (staged_) staged_->commit();
  }

 private:
  bool writes() const { return use_ == data::Use::kPredicting || !arguments_.output.empty(); }

  models::Model load() {
    refuse_idle_flags(arguments_, kind_, stored_.task, writes());
    if (arguments_.max_length > stored_.options.longest_input()) {
      throw InputError("--max-length is {}, but the model has positions for {} tokens; lower it", arguments_.max_length,
                       stored_.options.longest_input());
    }
    if (arguments_.max_length > 0) stored_.max_length = arguments_.max_length;
    // A twin's encoder for text serves search too. Any other head serves only its own task.
    const bool whole =
        kind_.name == stored_.task.kind || !stored_.task.has_head() || stored_.task.architecture == "twin";
    return whole ? formats::load_task_model(stored_) : formats::load_model(stored_);
  }

  void write(std::string_view line) {
    if (file_) return file_->write(line);
    if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size())
      throw std::runtime_error("cannot write to standard output");
  }

  const Arguments& arguments_;
  data::Use use_;
  formats::StoredModel stored_;
  const tasks::TaskKind& kind_;
  models::Model model_;
  distributed::Group alone_;
  Tally tally_;
  std::optional<Staged> staged_;
  std::optional<File> file_;
};

std::vector<data::Record> read_records(data::CorpusReader& reader, size_t most = SIZE_MAX) {
  std::vector<data::Record> records;
  for (std::optional<data::Record> record; records.size() < most && (record = reader.next());)
    records.push_back(std::move(*record));
  return records;
}

/// `facts` come first.
void print_scores(Json facts, const tasks::Scores& scores, bool json) {
  const tasks::Scores own = tasks::scores_of(scores, "");
  std::vector<std::pair<std::string_view, tasks::Scores>> columns{{"model", own}};
  facts.update(Json(own));
  for (const std::string_view baseline : metrics::kBaselines) {
    const tasks::Scores theirs = tasks::scores_of(scores, baseline);
    if (!theirs.empty()) facts[baseline] = columns.emplace_back(baseline, theirs).second;
  }
  if (json) return fmt::print("{}", to_text(facts, -1));
  fmt::print("{:30}", facts["task"].get<std::string>() +
                          (facts.contains("examples") ? ", " + facts["examples"].dump() + " examples" : ""));
  for (const auto& column : columns) fmt::print("{:>10}", column.first);
  for (const auto& entry : own) {
    fmt::print("\n{:30}", entry.first);
    for (const auto& column : columns) fmt::print("{:10.4f}", column.second.at(entry.first));
  }
  fmt::print("\n");
}

}  // namespace

int evaluate(const Arguments& arguments) {
  Session session(arguments, data::Use::kScoring);
  data::CorpusReader scored = session.open(arguments.inputs);
  data::CorpusReader known = session.open(arguments.known);
  session.open_output({&scored, &known});
  const auto read_all = [&](data::CorpusReader& reader) {
    std::vector<data::Record> records = read_records(reader);
    note_broken(reader);
    return records;
  };
  const std::vector<data::Record> records = read_all(scored);
  const tasks::Scores scores = session.run(records, read_all(known));
  if (scores.empty()) {
    throw InputError("{}: scoring {} takes {}; give more data", printable(arguments.inputs.front()),
                     session.kind().name, session.kind().needs);
  }
  session.finish();
  print_scores({{"task", session.kind().name}, {"examples", records.size()}}, scores, arguments.json);
  return 0;
}

int predict(const Arguments& arguments) {
  constexpr size_t kChunkRecords = 512;
  Session session(arguments, data::Use::kPredicting);
  data::CorpusReader reader = session.open(arguments.inputs);
  session.open_output({&reader});
  const size_t chunk = session.kind().predicts_singly ? kChunkRecords : SIZE_MAX;
  for (std::vector<data::Record> records; !(records = read_records(reader, chunk)).empty();) {
    session.run(records);
    if (!arguments.output.empty()) show_status(fmt::format("{} predicted", records.back().id + 1));
  }
  show_status("");
  note_broken(reader);
  session.finish();
  return 0;
}

int score(const Arguments& arguments) {
  const tasks::Scores scores = tasks::score_prediction_file(arguments.task, arguments.source, arguments.config);
  if (scores.empty()) {
    throw InputError("{}: scoring {} takes {}; give more data", printable(arguments.config), arguments.task,
                     tasks::task_kind(arguments.task).needs);
  }
  print_scores({{"task", arguments.task}}, scores, arguments.json);
  return 0;
}

}  // namespace cognate::cli
