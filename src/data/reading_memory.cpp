#include "data/reading_memory.h"

#include <unistd.h>

#include <algorithm>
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

// Measured on dense code, in bytes for each byte of the file.
constexpr int64_t kToParse = 160;
constexpr int64_t kToDecode = 8;
constexpr int64_t kToHoldRecords = 4;

int64_t bytes_to_split(size_t size, std::string_view kind, const ReadOptions& options) {
  const bool is_parsed = !options.whole_files && (kind == kComponent || syntax::language_named(kind) != nullptr);
  return static_cast<int64_t>(size) * (is_parsed ? kToParse : kToDecode);
}

void check_room(std::string_view place, size_t size, int64_t needed, const ReadOptions& options) {
  if (needed <= options.memory_room) return;
  throw InputError(
      "{}: reading these {} of source code takes about {}, and the memory budget leaves {} for that; raise "
      "train.memory_budget by {} or more, or leave this code out",
      printable(place), describe_bytes(static_cast<int64_t>(size)), describe_bytes(needed),
      describe_bytes(options.memory_room), describe_bytes(needed - options.memory_room + 1'000'000));
}

bool is_split(const CorpusFile& file) {
  if (::access(file.path.c_str(), R_OK) != 0) return false;
  const std::string text = read_source(file.path);
  return !is_binary(text) && !(file.skip_if_minified && is_minified(file.path, text));
}

struct SizedFile {
  const CorpusFile* file;
  size_t size;
  int64_t needed;
};

}  // namespace

void check_room_to_split(std::string_view place, size_t size, std::string_view kind, const ReadOptions& options) {
  if (options.edition != Edition::kFirst) check_room(place, size, bytes_to_split(size, kind, options), options);
}

int64_t estimate_reading(std::span<const CorpusFile* const> files, const ReadOptions& options) {
  if (options.edition == Edition::kFirst) return 0;
  std::vector<SizedFile> sources;
  for (const CorpusFile* file : files) {
    std::error_code error;
    const size_t size = file->language.empty() ? 0 : fs::file_size(file->path, error);
    if (size == 0 || error || size > source_limit(file->path)) continue;
    sources.push_back({file, size, bytes_to_split(size, file->language, options)});
  }
  std::ranges::stable_sort(sources, std::greater(), &SizedFile::needed);
  // One file is parsed, while the records of the other open ones wait.
  std::vector<SizedFile> largest;
  int64_t needed = 0;
  for (const SizedFile& source : sources) {
    if (largest.size() == (options.interleave ? InputReader::kFilesInterleaved : 1)) break;
    if (!is_split(*source.file)) continue;
    needed += largest.empty() ? source.needed : kToHoldRecords * static_cast<int64_t>(source.size);
    largest.push_back(source);
  }
  if (!largest.empty()) check_room(largest.front().file->path, largest.front().size, needed, options);
  return needed;
}

}  // namespace cognate::data
