#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "data/record.h"
#include "syntax/language.h"

namespace cognate::data {

/// A row or a source file that gives no record.
struct Broken {
  int64_t line;
  std::string reason;
};

/// Reads one file of a corpus. It sets each record's line and fields.
class FileReader {
 public:
  using Item = std::variant<Record, Broken>;
  virtual ~FileReader() = default;
  virtual std::optional<Item> next() = 0;
};

/// The examples in the text of a source file: its functions, or all of it.
std::deque<FileReader::Item> split_source(std::string_view text, const syntax::Language& language, bool whole);

std::unique_ptr<FileReader> open_json_lines(const std::filesystem::path& path, bool whole);
std::unique_ptr<FileReader> open_source_file(const std::filesystem::path& path, const syntax::Language& language,
                                             bool whole);

}  // namespace cognate::data
