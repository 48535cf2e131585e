#include "formats/json_file.h"

namespace cognate::formats {

Json parse_json(std::string_view text, const fs::path& path) {
  constexpr int kMaxDepth = 64;
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth <= kMaxDepth) return true;
    throw InputError("{}: JSON nested over {} deep; check that it is the right file", printable(path.string()),
                     kMaxDepth);
  };
  try {
    return Json::parse(text, limit_depth);
  } catch (const Json::exception& error) {
    throw InputError("{}: not valid JSON ({}); restore the file from a copy", printable(path.string()),
                     printable(error.what()));
  }
}

std::string to_text(const Json& document, int indent) {
  return document.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

Json format_header(std::string_view format, int version) { return {{"format", format}, {"format_version", version}}; }

void check_format(const Json& document, std::string_view format, int newest, const fs::path& path) {
  if (!document.is_object() || document.value("format", "") != format) {
    throw InputError("{}: Cognate did not write this file; give a run folder, a checkpoint or an export",
                     printable(path.string()));
  }
  if (const auto version = document.at("format_version").get<int64_t>(); version > newest) {
    throw InputError("{}: format version {} is newer than this program, which reads up to {}; upgrade Cognate",
                     printable(path.string()), version, newest);
  }
}

}  // namespace cognate::formats
