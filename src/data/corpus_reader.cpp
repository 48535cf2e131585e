#include "data/corpus_reader.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "base/random.h"
#include "base/text.h"

namespace cognate::data {
namespace {

constexpr size_t kFilesInterleaved = 16;
constexpr int64_t kBrokenNamed = 20;
/// An input is judged as soon as this many of its rows are broken, so that a wrong file is refused at once.
constexpr int64_t kBrokenBeforeJudging = 1000;

bool is_split_whole(const CorpusFile& file) { return file.in_folder && file.language != nullptr; }

}  // namespace

CorpusReader::CorpusReader(std::vector<std::string> inputs, ReadOptions options)
    : inputs_(std::move(inputs)),
      options_(std::move(options)),
      files_(list_corpus_files(inputs_)),
      health_(inputs_.size()) {
  std::erase_if(files_, [&](const CorpusFile& file) {
    const bool other_side = is_split_whole(file) && !is_wanted(file.name_hash);
    health_[file.input].partly_held_out |= other_side;
    return other_side;
  });
  for (const CorpusFile& file : files_) ++health_[file.input].files_left;
  if (options_.interleave) std::ranges::stable_sort(files_, {}, &CorpusFile::name_hash);
}

uint64_t CorpusReader::stamp() const {
  const uint64_t files = stamp_of(files_);
  if (files == 0) return 0;
  return hash_bytes(fmt::format("{} {} {} {} {} {}", options_.interleave, options_.held_out_share, options_.held_out,
                                options_.whole_files, options_.whole_rows, options_.language),
                    files);
}

bool CorpusReader::is_wanted(uint64_t hash) const {
  return Random(hash).with("held out").chance(options_.held_out_share) == options_.held_out;
}

void CorpusReader::open_files() {
  while (opened_ < files_.size() && open_.size() < (options_.interleave ? kFilesInterleaved : 1)) {
    const CorpusFile& file = files_[opened_++];
    if (file.language != nullptr) ++health_[file.input].units;
    open_.push_back({&file, file.language != nullptr
                                ? open_source_file(file.path, *file.language, options_.whole_files)
                                : open_json_lines(file.path, options_.whole_files || options_.whole_rows)});
  }
}

std::optional<Record> CorpusReader::next() {
  for (open_files(); !open_.empty(); open_files()) {
    OpenFile open = std::move(open_.front());
    open_.pop_front();
    const CorpusFile& file = *open.file;
    auto item = open.reader->next();
    if (!item) {
      close(open);
      continue;
    }
    open_.push_back(std::move(open));
    if (file.language == nullptr) ++health_[file.input].units;
    if (const auto* broken = std::get_if<Broken>(&*item)) {
      note_broken(file, *broken);
      continue;
    }
    auto& record = std::get<Record>(*item);
    ++health_[file.input].records;
    if (!is_split_whole(file) && !is_wanted(record.programs_hash())) continue;
    if (!options_.language.empty() && record.text("language").empty()) record.fields["language"] = {options_.language};
    record.id = records_++;
    record.file = file.path;
    return std::move(record);
  }
  if (records_ == 0 && !options_.held_out) {
    throw InputError("{}: no example is left after holding some out; lower data.valid_fraction or add code",
                     printable(inputs_.front()));
  }
  return std::nullopt;
}

void CorpusReader::note_broken(const CorpusFile& file, const Broken& broken) {
  const std::string fault = fmt::format("{}:{}: {}", printable(file.path), broken.line, broken.reason);
  if (options_.strict) throw InputError("{}; mend or remove it, or pass --skip-broken", fault);
  // Whole files that are held out are seen by this reader alone.
  if (options_.held_out && !is_split_whole(file)) return;
  if (++broken_ <= kBrokenNamed) spdlog::warn("{}; skipped", fault);
  if (broken_ == kBrokenNamed + 1) spdlog::warn("more rows or files are broken; from here on they are only counted");
  Health& health = health_[file.input];
  if (health.broken++ == 0) health.first_fault = fault;
  if (health.broken >= kBrokenBeforeJudging) check_share_broken(file.input);
}

void CorpusReader::check_share_broken(size_t input) const {
  const Health& health = health_[input];
  if (options_.held_out || health.broken * 2 <= health.units) return;
  throw InputError(
      "{}: the corpus is mostly broken: {} of the {} rows or files read. The first is {}. A corpus is source code ({}) "
      "or JSON Lines, with one object that has `code`, or one array of variants, on each line",
      printable(inputs_[input]), health.broken, health.units, health.first_fault,
      list_alternatives(syntax::source_extensions()));
}

void CorpusReader::close(const OpenFile& open) {
  const size_t input = open.file->input;
  Health& health = health_[input];
  if (--health.files_left > 0) return;
  check_share_broken(input);
  if (health.records == 0 && !health.partly_held_out && !options_.held_out) {
    throw InputError("{}: the corpus is empty: it holds no {}; check the path", printable(inputs_[input]),
                     open.file->language != nullptr ? "functions" : "rows");
  }
}

}  // namespace cognate::data
