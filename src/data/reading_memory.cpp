#include "data/reading_memory.h"

#include <unistd.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "data/input_reader.h"
#include "data/languages.h"
#include "data/source_text.h"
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

/// Words and single marks, in comments too.
int64_t count_tokens(std::string_view text) {
  int64_t tokens = 0;
  bool in_word = false;
  for (const unsigned char letter : text) {
    const bool continues = std::exchange(in_word, syntax::is_word_part(static_cast<char>(letter))) && in_word;
    if (letter > ' ' && !continues) ++tokens;
  }
  return tokens;
}

int64_t bytes_to_split(std::string_view text, std::string_view kind, const ReadOptions& options) {
  return kToDecode * std::ssize(text) + (is_parsed(kind, options) ? kTreeBytesPerToken * count_tokens(text) : 0);
}

void check_room(std::string_view place, size_t size, int64_t needed, const ReadOptions& options) {
  if (needed <= options.memory_room) return;
  throw InputError(
      "{}: reading these {} of source code takes about {}, and the memory budget leaves {} for that; raise "
      "train.memory_budget by {} or more, or leave this code out",
      printable(place), describe_bytes(static_cast<int64_t>(size)), describe_bytes(needed),
      describe_bytes(options.memory_room), describe_bytes(needed - options.memory_room + 1'000'000));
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
  return splitting + waiting;
}

}  // namespace cognate::data
