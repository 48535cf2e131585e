#include "train/rank_sync.h"

#include <spdlog/fmt/ranges.h>

#include <set>

#include "base/hash.h"
#include "formats/json_file.h"

namespace cognate::train {
namespace {

using formats::Json;

/// In a form that keeps NaN, and text that is not UTF-8.
std::vector<Json> gather_documents(const Json& own, const distributed::Group& group) {
  std::string bytes;
  Json::to_msgpack(own, bytes);
  std::vector<Json> all;
  for (const std::string& one : group.gather(bytes)) all.push_back(Json::from_msgpack(one));
  return all;
}

/// Each document maps names to text.
void require_equal(const std::vector<Json>& facts) {
  std::vector<std::string> differences;
  for (const auto& [name, value] : facts.front().items()) {
    for (size_t rank = 1; rank < facts.size(); ++rank) {
      const std::string theirs = facts[rank].value(name, "absent");
      if (theirs == value.get<std::string>()) continue;
      differences.push_back(fmt::format("{} is {} on rank 0, but {} on rank {}", name,
                                        printable(value.get<std::string>()), printable(theirs), rank));
      break;
    }
  }
  if (differences.empty()) return;
  throw InputError("the ranks differ; give all the same config and files:\n{}", fmt::join(differences, "\n"));
}

std::string describe_mark(const data::CorpusMark& mark) {
  return fmt::format("{} (the hash of its first {} examples)", to_hex(mark.digest), mark.records);
}

}  // namespace

void compare_configs(const Config& config, const Progress& start, const distributed::Group& group) {
  const std::set<std::string> own_keys{"run.dir", "run.threads", "data.workers", "log.profile"};
  Config copy = config;
  const Options table = copy.table();
  Json facts{{"the step to start from", std::to_string(start.step)}};
  for (const Option& option : table.all()) {
    const std::string value = option.value();
    if (own_keys.contains(option.key())) continue;
    if (option.is_path() && option.key() != "init" && option.key() != "resume_from") {
      facts[option.key()] = value == "null" || value == "[]" ? "left out" : "given";
    } else {
      facts[option.key()] = value;
    }
  }
  require_equal(gather_documents(facts, group));
}

void compare_inputs(const Job& job, const distributed::Group& group) {
  const data::CorpusMark held_out{job.held_out.size(), job.held_out_digest()};
  require_equal(gather_documents(
      {{"the corpus", describe_mark(job.order.mark(1))},
       {"the held-out corpus", describe_mark(held_out)},
       {"the weights under the adapters", job.model.description().base.hash + " (their hash)"},
       {"the tokenizer", to_hex(hash_bytes(job.model.description().tokenizer.serialized())) + " (its hash)"}},
      group));
}

StepTotals total_over_ranks(const StepTotals& own, const data::CorpusMark& mark, const distributed::Group& group) {
  if (group.size() == 1) return own;
  StepTotals all;
  std::vector<Json> facts;
  const Json message{{"scores", own.scores},
                     {"tally", own.tally},
                     {"tokens", own.tokens},
                     {"flops", own.flops},
                     {"oom", own.out_of_memory},
                     {"stop", own.stop_asked},
                     {"corpus", describe_mark(mark)},
                     {"data", own.data_seconds},
                     {"exchange", own.exchange_seconds}};
  all.exchange_seconds = own.exchange_seconds;
  all.gradient_norm = own.gradient_norm;
  const double waited = group.seconds_waited();
  for (const Json& one : gather_documents(message, group)) {
    all.data_seconds = std::max(all.data_seconds, one["data"].get<double>());
    all.exchange_seconds = std::min(all.exchange_seconds, one["exchange"].get<double>());
    for (const auto& [name, term] : one["scores"].items()) all.scores[name] += term.get<double>();
    add_to(all.tally, one["tally"].get<Tally>());
    all.tokens += one["tokens"].get<int64_t>();
    all.flops += one["flops"].get<double>();
    all.out_of_memory |= one["oom"].get<bool>();
    all.stop_asked |= one["stop"].get<bool>();
    facts.push_back({{"the corpus", one["corpus"]}});
  }
  require_equal(facts);
  all.exchange_seconds += group.seconds_waited() - waited;
  return all;
}

}  // namespace cognate::train
