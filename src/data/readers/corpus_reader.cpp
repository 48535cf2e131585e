#include "data/readers/corpus_reader.h"

#include <spdlog/fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include <array>
#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "data/readers/columns.h"
#include "data/readers/source/reading_memory.h"

namespace cognate::data {

CorpusReader::CorpusReader(const std::vector<std::string>& inputs, ReadOptions options)
    : sources_(make_sources(inputs, options.weights)), options_(std::move(options)), duplicates_(options_.scratch) {
  options_.drop_duplicates |= !options_.pairs.empty();
  if (std::ranges::any_of(options_.column_names, [](const auto& role) { return !role.second.empty(); }))
    options_.named_columns = std::make_shared<NamedColumns>(options_.column_names, options_.task_format);
  for (size_t input = 0; input < sources_.size(); ++input) {
    if (input == 0 || !options_.weights.empty()) parts_.emplace_back().reader = std::make_unique<InputReader>(options_);
    if (!options_.weights.empty()) parts_.back().weight = sources_[input].weight;
    parts_.back().reader->add_input(sources_[input].input, input);
    const std::vector<CorpusFile>& files = parts_.back().reader->files();
    if (!options_.weights.empty() && files.size() == 1 && !fs::is_regular_file(files.front().path)) {
      throw InputError("{}: data.weights may need to read it again, which a pipe does not allow; save it to a file",
                       printable(sources_[input].input));
    }
  }
  unfinished_ = parts_.size();
  if (options_.memory_room != INT64_MAX) reading_bytes_ = estimate_reading(files(), options_);
}

int64_t CorpusReader::broken() const {
  int64_t count = 0;
  for (const Part& part : parts_) count += part.reader->broken();
  return count;
}

std::vector<const CorpusFile*> CorpusReader::files() const {
  std::vector<const CorpusFile*> all;
  for (const Part& part : parts_) {
    for (const CorpusFile& file : part.reader->files()) all.push_back(&file);
  }
  return all;
}

uint64_t CorpusReader::stamp() const {
  const ReadOptions& o = options_;
  uint64_t stamp = hash_bytes(fmt::format("{} {} {} {} {} {} {} {} {} {}", o.interleave, o.held_out_share, o.held_out,
                                          o.whole_files, o.whole_rows, o.language, o.include.minified, o.by_repository,
                                          o.drop_duplicates, fmt::join(o.weights, " ")));
  stamp = hash_bytes(fmt::format("{} {} {}", o.task_format.task, static_cast<int>(o.edition), o.longest_text), stamp);
  stamp = hash_bytes(fmt::format("{} {}", o.pairs, o.column_names), stamp);
  for (const Part& part : parts_) {
    const uint64_t files = stamp_of(part.reader->files());
    if (files == 0) return 0;
    stamp = hash_bytes(to_hex(files), stamp);
  }
  return stamp;
}

size_t CorpusReader::choose_part() const {
  const auto progress = [](const Part& part) { return (static_cast<double>(part.taken) + 0.5) / part.weight; };
  return std::ranges::min_element(parts_, {}, progress) - parts_.begin();
}

std::optional<Record> CorpusReader::next() {
  while (unfinished_ > 0) {
    const size_t index = choose_part();
    Part& part = parts_[index];
    if (!part.ahead) part.ahead = part.reader->next();
    auto found = std::move(part.ahead);
    const bool wanted = found && admit(index, *found);
    // Reading one ahead ends the mix with the last new record.
    part.ahead = part.reader->next();
    if (!part.ahead) finish_pass(index);
    if (!wanted) continue;
    found->record.id = records_++;
    return std::move(found->record);
  }
  return std::nullopt;
}

/// A pair needs a text of its own and code of its own. Each kind stands apart, so that a name never displaces a doc
/// comment.
bool CorpusReader::is_duplicate(const Record& record, uint64_t place) {
  if (record.fields.contains("relevant")) return false;  // a benchmark's query
  const uint64_t code = hash_without_layout(record.programs());
  if (options_.pairs.empty()) return duplicates_.is_duplicate(code, place);
  if (!record.fields.contains("kind")) return false;  // or its document
  const uint64_t kind = hash_bytes(record.text("kind"));
  const uint64_t text = hash_without_layout(std::array{lower_case(record.text("docstring"))});
  return duplicates_.is_duplicate(code ^ kind, place) ||
         (!record.fields.contains("shares_text") && duplicates_.is_duplicate(text ^ ~kind, place));
}

bool CorpusReader::admit(size_t index, const InputReader::Found& found) {
  Part& part = parts_[index];
  if (options_.drop_duplicates && is_duplicate(found.record, part.place++ * parts_.size() + index)) {
    if (part.passes == 0) ++dropped_;
    return false;
  }
  if (options_.by_repository && options_.edition != Edition::kFirst) check_group_is_whole(found);
  if (!found.held_out) ++part.taken;
  const bool is_scored = options_.pairs.empty() || found.record.text("kind") == "docs";
  return options_.held_out ? found.held_out && is_scored && part.passes == 0 : !found.held_out;
}

void CorpusReader::check_group_is_whole(const InputReader::Found& found) {
  const auto& [record, held_out] = found;
  if (!record.fields.contains("group")) return;
  if (held_out_groups_.try_emplace(hash_bytes(record.text("group")), held_out).first->second == held_out) return;
  throw InputError(
      "{}:{}: the class {} has members in several repositories, and would be both trained on and held out; set "
      "data.split_by to file, which holds out whole classes",
      printable(record.file), record.line, printable(record.text("group"), 60));
}

void CorpusReader::finish_pass(size_t index) {
  Part& part = parts_[index];
  if (part.passes++ == 0) {
    --unfinished_;
    part.size = part.taken;
  }
  if (part.taken == part.taken_before && (unfinished_ > 0 || !options_.held_out)) {
    throw InputError("{}: no example is left {}", printable(sources_[index].input),
                     part.passes > 1 ? "now that it is read again; do not change a corpus during a run"
                     : options_.held_out_share > 0
                         ? "after holding some out; lower data.valid_fraction, split by file, or add code"
                         : "that is not a duplicate of another input's; remove it from data.train");
  }
  part.taken_before = part.taken;
  part.place = 0;
  part.reader->rewind();
  if (unfinished_ > 0 || options_.held_out) return;
  part.reader->check_named_columns(sources_.size() == 1 ? sources_[0].input : "the corpus");
  report();
}

void CorpusReader::report() const {
  Tally skipped;
  for (const Part& part : parts_) add_to(skipped, part.reader->skipped());
  if (dropped_ > 0) skipped["duplicate"] = dropped_;
  if (!skipped.empty()) spdlog::info("skipped {}", describe_skipped(skipped));
  for (size_t index = 0; index < options_.weights.size(); ++index) {
    const Part& part = parts_[index];
    spdlog::info("{} has {}, and gives {} in each epoch", printable(sources_[index].input),
                 counted(static_cast<int64_t>(part.size), "example"), part.taken);
  }
}

std::string describe_broken(int64_t count) {
  return count == 1 ? "1 broken row or file was skipped" : fmt::format("{} broken rows or files were skipped", count);
}

}  // namespace cognate::data
