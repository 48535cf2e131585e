#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace cognate {

/// Keeps keys in the order given, and so finds them slowly.
using Json = nlohmann::ordered_json;
/// For objects with very many keys, such as vocabularies.
using SortedJson = nlohmann::json;

/// Invalid JSON, or JSON nested very deep, is an InputError that names `path`.
template <typename Document = Json>
Document parse_json(std::string_view text, const fs::path& path);

/// Calls `use` on the document in `text`. A key that it finds missing or of the wrong type is an InputError.
template <typename Document = Json, typename Use>
auto with_json(std::string_view text, const fs::path& path, const Use& use) {
  try {
    return use(parse_json<Document>(text, path));
  } catch (const Json::exception& error) {
    throw InputError("{}: unexpected content ({}); restore the file from a copy", printable(path.string()),
                     printable(error.what()));
  }
}

/// The same for a small file.
template <typename Document = Json, typename Use>
auto with_json_file(const fs::path& path, const Use& use) {
  constexpr uint64_t kLimit = 16 << 20;
  return with_json<Document>(decode_text(read_file(path, kLimit)), path, use);
}

/// The value of `key`, or `fallback` if it is missing or null.
template <typename Value, typename Document>
Value value_or(const Document& object, const char* key, Value fallback) {
  const auto found = object.find(key);
  if (found == object.end() || found->is_null()) return fallback;
  return found->template get<Value>();
}

/// Text that is not UTF-8 is written with replacement characters. An `indent` of -1 gives one line.
std::string to_text(const Json& document, int indent = 2);

}  // namespace cognate
