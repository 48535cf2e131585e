#include "data/readers/other_formats.h"

#include <array>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace cognate::data {
namespace {

struct OtherFormat {
  std::string_view name;
  std::string_view extension;
  std::string_view signature;
  std::string_view remedy;
  size_t offset = 0;  // of the signature
};

constexpr std::string_view kWriteRows =
    "write its rows as JSON Lines, as pandas does with to_json(PATH, orient='records', lines=True)";

constexpr auto kOtherFormats = std::to_array<OtherFormat>({
    {"compressed with xz", ".xz", "\3757zXZ", "unpack it with `xz -dk`; only gzip and zstd are read"},
    {"compressed with bzip2", ".bz2", "1AY&SY", "unpack it with `bzip2 -dk`; only gzip and zstd are read", 4},
    {"compressed with LZ4", ".lz4", "\x04\x22\x4d\x18", "unpack it with `lz4 -d`; only gzip and zstd are read"},
    {"a zip archive", ".zip", "PK\3\4", "unpack it with `unzip`, and give the folder"},
    {"a 7-Zip archive", ".7z", "7z\xbc\xaf", "unpack it with `7z x`, and give the folder"},
    {"a tar archive", ".tar", {"ustar\0", 6}, "unpack it with `tar -xf`, and give the folder", 257},
    {"a tar archive", ".tgz", {"ustar  \0", 8}, "unpack it with `tar -xf`, and give the folder", 257},
    {"an SQLite database", ".sqlite", "SQLite format 3", kWriteRows},
    {"a Git LFS pointer, not the file itself", "", "version https://git-lfs", "run `git lfs pull` in its repository"},
});

/// The name of the class comes before any list opens.
bool is_pickled_data_frame(std::string_view start) {
  const std::string_view head = start.substr(0, 80);
  const size_t module = head.find("pandas");
  return module != std::string_view::npos && head.find("DataFrame", module) != std::string_view::npos &&
         (start.starts_with('\x80') || start.starts_with('c')) && head.find(']') > module;
}

}  // namespace

void refuse_other_format(std::string_view start, std::string_view path) {
  for (const OtherFormat& format : kOtherFormats) {
    if (start.size() < format.offset || !start.substr(format.offset).starts_with(format.signature)) continue;
    throw InputError("{} is {}; {}", printable(path), format.name, format.remedy);
  }
  if (is_pickled_data_frame(start)) throw InputError("{} is a pickled DataFrame; {}", printable(path), kWriteRows);
}

std::string_view remedy_for_extension(std::string_view extension) {
  for (const OtherFormat& format : kOtherFormats) {
    if (!extension.empty() && format.extension == extension) return format.remedy;
  }
  return "";
}

}  // namespace cognate::data
