#include "data/readers/source/source_text.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "data/discover/languages.h"
#include "data/readers/source/notebook.h"
#include "syntax/tree.h"

namespace cognate::data {
namespace {

constexpr size_t kSampleBytes = 1 << 16;
constexpr size_t kLeastMinifiedBytes = 1000;
constexpr size_t kMinifiedLineBytes = 200;  // the mean

}  // namespace

std::string with_unix_line_ends(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 2) != "\r\n") result += text[at] == '\r' ? '\n' : text[at];
  }
  return result;
}

size_t source_limit(const fs::path& path) {
  return source_kind(path) == kNotebook ? kMaxNotebookBytes : syntax::kMaxSourceBytes;
}

std::string read_source(const fs::path& path) {
  File file(path, O_RDONLY);
  if (const size_t limit = source_limit(path); file.size() <= limit) return decode_text(read_file(path, limit));
  std::string start(kSampleBytes, '\0');
  start.resize(file.read(start.data(), start.size()));
  return decode_text(start);
}

bool is_binary(std::string_view text) {
  text = text.substr(0, kSampleBytes);
  const auto controls =
      std::ranges::count_if(text, [](unsigned char byte) { return byte < '\t' || (byte > '\r' && byte < ' '); });
  // Source may hold a few such bytes in its strings. In random bytes, after decoding, they are one in 14.
  return controls > 2 && static_cast<size_t>(controls) * 50 > text.size();
}

bool is_minified(const fs::path& name, std::string_view text) {
  const std::string stem = lower_case(name.stem().string());
  if (stem.ends_with(".min")) return true;
  const size_t lines = 1 + std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
  return text.size() >= kLeastMinifiedBytes && text.size() > kMinifiedLineBytes * lines;
}

bool is_minified_file(const fs::path& path) {
  return ::access(path.c_str(), R_OK) == 0 && is_minified(path, read_source(path));
}

}  // namespace cognate::data
