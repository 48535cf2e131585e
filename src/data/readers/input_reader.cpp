#include "data/readers/input_reader.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "base/random.h"
#include "base/text.h"
#include "data/discover/languages.h"
#include "data/readers/columns.h"
#include "syntax/language.h"

namespace cognate::data {
namespace {

constexpr int64_t kBrokenNamed = 20;
constexpr int64_t kSkippedNamed = 5;  // of each kind
/// An input is judged as soon as this many of its rows are broken, so that a wrong file is refused at once.
constexpr int64_t kBrokenBeforeJudging = 1000;

bool is_cut_into_pieces(std::string_view kind) {
  return kind != kComponent && kind != kNotebook && syntax::language_named(kind) == nullptr;
}

/// At the end of a line if there is one late enough, and else of a character.
void cut_long_texts(Record& record, size_t longest) {
  for (const char* field : {"code", "variants", "docstring", "negatives"}) {
    const auto found = record.fields.find(field);
    if (found == record.fields.end()) continue;
    for (std::string& text : found->second) {
      if (text.size() <= longest) continue;
      size_t end = text.rfind('\n', longest);
      if (end == std::string::npos || end < longest / 8 * 7) end = longest;
      while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
      text = text.substr(0, end);
      text.shrink_to_fit();
      // Parsing around its open end would take seconds.
      if (found->first == "code") record.fields["language"] = {"code that was cut short"};
    }
  }
}

const Column* find_missing_label(const Record& record, const TaskFormat& format) {
  const auto missing = std::ranges::find_if(
      format.columns, [&](const Column& column) { return column.is_label && !record.fields.contains(column.name); });
  return format.use == Use::kPredicting || missing == format.columns.end() ? nullptr : &*missing;
}

}  // namespace

void InputReader::add_input(const std::string& input, size_t number) {
  auto [files, skipped, has_splits] = list_any_input(input, number, options_);
  if (options_.split.is_asked_for && !has_splits) {
    throw InputError("{} has no splits, as a folder in BEIR's layout or a data set on the hub has; leave out --split",
                     printable(input));
  }
  if (!skipped.empty() && !options_.held_out)
    spdlog::info("{}: skipped {}", printable(input), describe_skipped(skipped));
  Health& health = health_of(files.front());
  health.input = health.input.empty() ? input : "the source files that were named";
  health.skipped = std::move(skipped);
  for (CorpusFile& file : files) {
    // A duplicate's first copy may be on the other side.
    if (!options_.drop_duplicates && is_held_out(file) == !options_.held_out) {
      health.partly_unread = true;
      continue;
    }
    ++health.files_left;
    files_.push_back(std::move(file));
  }
}

InputReader::Health& InputReader::health_of(const CorpusFile& file) {
  // Named source files are judged together, since a shell turns `*.py` into many inputs.
  return health_[file.found || file.language.empty() ? file.input : SIZE_MAX];
}

bool InputReader::draws_held_out(uint64_t hash) const {
  return Random(hash).with("held out").chance(options_.held_out_share);
}

std::optional<bool> InputReader::is_held_out(const CorpusFile& file) const {
  if (file.language.empty() || !(file.found || options_.by_repository)) return std::nullopt;
  return draws_held_out(options_.by_repository ? file.repository_hash : file.name_hash);
}

bool InputReader::is_held_out(const Record& record) const {
  if (options_.held_out_share == 0) return false;
  if (!options_.by_repository && record.fields.contains("group"))
    return draws_held_out(hash_bytes(record.text("group")));
  const std::string_view repository = record.text("repository");
  if (options_.by_repository && repository.empty()) {
    throw InputError("{}:{}: the row names no repository; give it a `repo`, or set data.split_by to file",
                     printable(record.file), record.line);
  }
  if (options_.by_repository) return draws_held_out(hash_bytes(repository));
  const std::string_view path = record.text("path");
  return draws_held_out(path.empty() ? record.programs_hash() : hash_bytes(path, hash_bytes(repository)));
}

void InputReader::open_files() {
  if (opened_ == 0 && options_.interleave) std::ranges::stable_sort(files_, {}, &CorpusFile::name_hash);
  while (opened_ < files_.size() && open_.size() < (options_.interleave ? kFilesInterleaved : 1)) {
    const CorpusFile& file = files_[opened_++];
    if (!file.language.empty() && !options_.whole_files && !options_.held_out &&
        languages_.insert(file.language).second && is_cut_into_pieces(file.language)) {
      spdlog::info("there is no grammar for {}, so its files are cut at blank lines and not into functions",
                   file.language);
    }
    std::unique_ptr<FileReader> reader = open_corpus_file(file, options_);
    const bool makes_pairs = !options_.pairs.empty() && !file.benchmark;
    open_.push_back({&file, makes_pairs ? pair_maker_.open(file, std::move(reader)) : std::move(reader)});
  }
}

std::optional<Item> InputReader::next_item(OpenFile& open) {
  const TaskFormat& task_format = options_.task_format;
  while (open.refined.empty()) {
    auto item = open.reader->next();
    auto* record = item ? std::get_if<Record>(&*item) : nullptr;
    if (record != nullptr && task_format.layout != Layout::kTypedLines) cut_long_texts(*record, options_.longest_text);
    if (const Column* missing = record == nullptr ? nullptr : find_missing_label(*record, task_format)) {
      return Broken{record->line, fmt::format("the row has no `{}`", missing->keys.front())};
    }
    const bool is_final = open.file->benchmark && task_format.use != Use::kTraining;
    if (record == nullptr || !task_format.preprocess || is_final) return item;
    record->id = refined_++;
    open.refined = task_format.preprocess(std::move(*record), task_format.use);
  }
  Item item = std::move(open.refined.front());
  open.refined.pop_front();
  return item;
}

std::optional<InputReader::Found> InputReader::next() {
  for (open_files(); !open_.empty(); open_files()) {
    OpenFile open = std::move(open_.front());
    open_.pop_front();
    const CorpusFile& file = *open.file;
    auto item = next_item(open);
    if (!item) {
      close(file);
      continue;
    }
    open_.push_back(std::move(open));
    if (const auto* broken = std::get_if<Broken>(&*item)) {
      note_broken(file, *broken);
    } else if (const auto* skipped = std::get_if<Skipped>(&*item)) {
      note_skipped(file, *skipped);
    } else {
      auto& record = std::get<Record>(*item);
      ++health_of(file).records;
      record.source = file.input;
      record.file = file.path;
      const std::optional<bool> whole_file = is_held_out(file);
      const bool held_out = whole_file ? *whole_file : is_held_out(record);
      return Found{std::move(record), held_out};
    }
  }
  return std::nullopt;
}

void InputReader::rewind() {
  opened_ = 0;
  refined_ = 0;
  again_ = true;
}

void InputReader::note_skipped(const CorpusFile& file, const Skipped& skipped) {
  if (again_ || options_.held_out) return;
  const auto& [noun, count, fault] = skipped;
  health_of(file).skipped[noun] += count;
  skipped_[noun] += count;
  const bool is_usual =
      fault.empty() &&
      syntax::is_any(noun, {"empty file", "functionless file", "one-line callback", "nameless function",
                            "undocumented function", "boilerplate comment", "function with another kind of text"});
  if (is_usual || file.language.empty() || ++named_[noun] > kSkippedNamed) return;
  if (fault.empty()) {
    spdlog::info("{}: {}; skipped", printable(file.path), count == 1 ? with_article(noun) : counted(count, noun));
  } else {
    spdlog::warn("{}:{}; skipped", printable(file.path), fault);
  }
}

void InputReader::note_broken(const CorpusFile& file, const Broken& broken) {
  const std::string fault =
      fmt::format("{}:{}: {}", printable(broken.file.empty() ? file.path : broken.file), broken.line, broken.reason);
  if (options_.strict) throw InputError("{}; mend or remove it, or pass --skip-broken", fault);
  // The reader of the rest reports all but the files that it leaves unread.
  if (again_ || (options_.held_out && (options_.drop_duplicates || !is_held_out(file).has_value()))) return;
  if (++broken_ <= kBrokenNamed) spdlog::warn("{}; skipped", fault);
  if (broken_ == kBrokenNamed + 1) spdlog::warn("more rows or files are broken; from here on they are only counted");
  Health& health = health_of(file);
  if (health.broken++ == 0) health.first_fault = fault;
  if (health.broken >= kBrokenBeforeJudging) check_share_broken(health);
}

void InputReader::check_share_broken(const Health& health) const {
  if (options_.held_out || health.broken <= health.records) return;
  if (health.records == 0 && health_.size() == 1) check_named_columns(health.input);
  throw InputError(
      "{}: the corpus is mostly broken: {} of the {} rows, files or functions read. The first is {}. {}",
      printable(health.input), health.broken, health.broken + health.records, health.first_fault,
      options_.task_format.task.empty()
          ? "A corpus is source code; JSON Lines, with one object that has `code`, or one array of "
            "variants, on each line; or a table or a pickled list of the same"
          : "Mend it, name its columns with data.columns or --column, or check that this is data for the task " +
                options_.task_format.task);
}

void InputReader::check_named_columns(std::string_view input) const {
  if (options_.named_columns && options_.requires_named_columns) options_.named_columns->check(input);
}

void InputReader::close(const CorpusFile& file) {
  Health& health = health_of(file);
  if (again_ || --health.files_left > 0) return;
  check_share_broken(health);
  if (health.records == 0 && !health.partly_unread && !options_.held_out) {
    if (health_.size() == 1) check_named_columns(health.input);
    throw InputError("{}: the corpus is empty: it holds no {}{}; {}", printable(health.input),
                     file.language.empty() ? "rows" : "functions", health.skipped.empty() ? "" : " to use",
                     advise_on_empty(health.skipped));
  }
}

}  // namespace cognate::data
