#include "infer/file_change.h"

#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "base/version.h"
#include "data/readers/source/source_text.h"

namespace cognate::infer {
namespace {

/// Another release may split a file differently.
uint64_t with_release(uint64_t hash) {
  return hash_bytes(fmt::format("{} {}", version(), static_cast<int>(data::ReadOptions().edition)), hash);
}

/// Zero if it is unknown, as is the next.
uint64_t stamp_of(const data::CorpusFile& file) {
  const uint64_t stamp = data::stamp_of({file});
  return stamp == 0 ? 0 : with_release(stamp);
}

uint64_t content_of(const data::CorpusFile& file) try {
  if (std::error_code gone; fs::file_size(file.path, gone) > data::source_limit(file.path)) return 0;
  return with_release(hash_file(file.path) + (file.skip_if_minified ? 1 : 0));
} catch (const InputError&) {
  return 0;
}

}  // namespace

Change note_change(const data::CorpusFile& source, IndexedFile& file) {
  const uint64_t stamp = infer::stamp_of(source);
  if (std::exchange(file.stamp, stamp) == stamp && stamp != 0) return Change::kNone;
  const uint64_t content = stamp == 0 ? 0 : content_of(source);
  return std::exchange(file.content, content) == content && content != 0 ? Change::kStamp : Change::kContent;
}

void confirm_content(const data::CorpusFile& source, IndexedFile& file) {
  if (infer::stamp_of(source) != file.stamp) file.content = 0;
}

}  // namespace cognate::infer
