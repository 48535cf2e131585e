#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace cognate::formats {

using Json = nlohmann::ordered_json;

/// Invalid JSON, or JSON nested very deep, is an InputError that names `path`.
Json parse_json(std::string_view text, const fs::path& path);

/// Calls `use` on the document in a small file. A key that it finds missing or of the wrong type is an InputError.
template <typename Use>
auto with_json_file(const fs::path& path, const Use& use) {
  constexpr uint64_t kLimit = 16 << 20;
  const Json document = parse_json(decode_text(read_file(path, kLimit)), path);
  try {
    return use(document);
  } catch (const Json::exception& error) {
    throw InputError("{}: unexpected content ({}); restore the file from a copy", printable(path.string()),
                     printable(error.what()));
  }
}

/// Text that is not UTF-8 is written with replacement characters. An `indent` of -1 gives one line.
std::string to_text(const Json& document, int indent = 2);

/// The first keys of a file in one of our formats.
Json format_header(std::string_view format, int version);
/// Refuses another format, and a version newer than `newest`.
void check_format(const Json& document, std::string_view format, int newest, const fs::path& path);

}  // namespace cognate::formats
