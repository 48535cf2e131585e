#include "formats/json_file.h"

namespace cognate::formats {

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
