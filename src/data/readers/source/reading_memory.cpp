#include "data/readers/source/reading_memory.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "data/discover/folder_walk.h"
#include "data/discover/languages.h"
#include "data/readers/input_reader.h"
#include "data/readers/source/source_text.h"
#include "syntax/language.h"

namespace cognate::data {
namespace {

/// Measured: 230 to 280 in most grammars, and 460 in Ruby's.
constexpr int64_t kTreeBytesPerToken = 480;
// For each byte of the file.
constexpr int64_t kToDecode = 8;
constexpr int64_t kToHoldRecords = 4;

bool is_parsed(std::string_view kind, const ReadOptions& options) {
  return !options.whole_files && (kind == kComponent || syntax::language_named(kind) != nullptr);
}

/// The length of the comment or string that starts `text`; or 0. A quote that its line does not close is no string.
size_t prose_length(std::string_view text) {
  constexpr std::array<std::array<std::string_view, 2>, 5> kMarks{
      {{"/*", "*/"}, {R"(""")", R"(""")"}, {"'''", "'''"}, {"// ", "\n"}, {"# ", "\n"}}};
  constexpr size_t kLongestString = 1000;
  for (const auto& [open, close] : kMarks) {
    if (text.starts_with(open)) return std::min(text.find(close, open.size()), text.size()) + close.size();
  }
  if (text[0] != '"' && text[0] != '\'') return 0;
  const size_t end = text.substr(0, kLongestString).find_first_of(std::string{text[0], '\n'}, 1);
  return end != std::string_view::npos && text[end] == text[0] ? end + 1 : 0;
}

/// About the leaves of its tree, in any language: words and marks, and a string's quotes, escapes and placeholders.
int64_t count_tokens(std::string_view text) {
  int64_t tokens = 0;
  while (!text.empty()) {
    const size_t word = std::ranges::find_if_not(text, syntax::is_word_part) - text.begin();
    const std::string_view prose = text.substr(0, word > 0 ? 0 : prose_length(text));
    if (!is_blank(text.substr(0, 1))) ++tokens;
    if (!prose.empty()) tokens += 1 + std::ranges::count(prose, '\\') + 2 * std::ranges::count(prose, '{');
    text.remove_prefix(std::max<size_t>({1, word, prose.size()}));
  }
  return tokens;
}

int64_t bytes_to_split(std::string_view text, std::string_view kind, const ReadOptions& options) {
  return kToDecode * std::ssize(text) + (is_parsed(kind, options) ? kTreeBytesPerToken * count_tokens(text) : 0);
}

void check_room(std::string_view place, size_t size, int64_t needed, const ReadOptions& options) {
  if (needed <= options.memory_room) return;
  throw InputError(
      "{}: reading these {} of source code takes about {}, and the memory budget leaves {} for that; leave this code "
      "out, or raise train.memory_budget. `cognate plan` with the budget at auto gives the peak of the whole run",
      printable(place), describe_bytes(static_cast<int64_t>(size)), describe_bytes(needed),
      describe_bytes(options.memory_room));
}

/// 0 for a file that is skipped.
int64_t bytes_to_split(const CorpusFile& file, const ReadOptions& options) {
  if (::access(file.path.c_str(), R_OK) != 0) return 0;
  const std::string text = read_source(file.path);
  const bool is_skipped = is_binary(text) || (file.skip_if_minified && is_minified(file.path, text));
  return is_skipped ? 0 : bytes_to_split(text, file.language, options);
}

/// The source files that are within their limit, largest first.
std::vector<std::pair<int64_t, const CorpusFile*>> sources_by_size(std::span<const CorpusFile* const> files) {
  std::vector<std::pair<int64_t, const CorpusFile*>> sources;
  for (const CorpusFile* file : files) {
    std::error_code error;
    const size_t size = file->language.empty() ? 0 : fs::file_size(file->path, error);
    if (size > 0 && !error && size <= source_limit(file->path)) sources.emplace_back(size, file);
  }
  std::ranges::stable_sort(sources, std::greater(), [](const auto& source) { return source.first; });
  return sources;
}

}  // namespace

void check_room_to_split(std::string_view place, std::string_view text, std::string_view kind,
                         const ReadOptions& options) {
  if (options.edition == Edition::kFirst || options.memory_room == INT64_MAX) return;
  check_room(place, text.size(), bytes_to_split(text, kind, options), options);
}

int64_t estimate_reading(std::span<const CorpusFile* const> files, const ReadOptions& options) {
  constexpr size_t kMostMeasured = 64;
  if (options.edition == Edition::kFirst) return 0;
  // One file is split, while the records of the other open ones wait.
  const size_t open_files = options.interleave ? InputReader::kFilesInterleaved : 1;
  std::pair<int64_t, const CorpusFile*> costliest{0, nullptr};
  int64_t splitting = 0;
  int64_t waiting = 0;
  size_t measured = 0;
  for (const auto& source : sources_by_size(files)) {
    const int64_t needed = bytes_to_split(*source.second, options);
    if (needed == 0) continue;
    if (needed > splitting) costliest = source;
    splitting = std::max(splitting, needed);
    if (++measured <= open_files) waiting += kToHoldRecords * source.first;
    if (measured == kMostMeasured) break;
  }
  if (measured > 0) check_room(costliest.second->path, costliest.first, splitting + waiting, options);
  constexpr int64_t kOpenTableBytes = 8'000'000;  // a page and a dictionary for each of a few columns
  const auto tables =
      std::ranges::count_if(files, [](const CorpusFile* file) { return is_named_as_table(file->path); });
  return splitting + waiting + kOpenTableBytes * std::min<int64_t>(tables, static_cast<int64_t>(open_files));
}

}  // namespace cognate::data
