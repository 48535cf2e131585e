#include "base/json.h"

#include "base/wrong_file.h"

namespace cognate {
namespace {

/// Copying or printing a document recurses.
void check_depth(std::string_view text, const fs::path& path) {
  constexpr int kMaxDepth = 64;
  int depth = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\') ++at;
    if (letter == '"') quoted = !quoted;
    if (quoted) continue;
    if (letter == ']' || letter == '}') --depth;
    if ((letter == '[' || letter == '{') && ++depth > kMaxDepth) {
      throw InputError("{}: JSON nested over {} deep; check that it is the right file", printable(path.string()),
                       kMaxDepth);
    }
  }
}

}  // namespace

template <typename Document>
Document parse_json(std::string_view text, const fs::path& path) {
  check_depth(text, path);
  try {
    return Document::parse(text);
  } catch (const Json::exception& error) {
    refuse_failed_download(text, path);
    throw InputError("{}: not valid JSON ({}); restore the file from a copy", printable(path.string()),
                     printable(error.what()));
  }
}

template Json parse_json<Json>(std::string_view, const fs::path&);
template SortedJson parse_json<SortedJson>(std::string_view, const fs::path&);

std::string to_text(const Json& document, int indent) {
  return document.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

}  // namespace cognate
