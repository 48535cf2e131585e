#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <deque>
#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "data/file_reader.h"
#include "syntax/functions.h"

namespace cognate::data {
namespace {

std::string with_unix_line_ends(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 2) != "\r\n") result += text[at] == '\r' ? '\n' : text[at];
  }
  return result;
}

std::deque<FileReader::Item> read_functions(const fs::path& path, const syntax::Language& language, bool whole) {
  if (::access(path.c_str(), R_OK) != 0) return {Broken{1, "the file cannot be read"}};
  if (fs::file_size(path) > syntax::kMaxSourceBytes) {
    return {Broken{1, fmt::format("the file is over {} MiB", syntax::kMaxSourceBytes >> 20)}};
  }
  return split_source(decode_text(read_file(path, syntax::kMaxSourceBytes)), language, whole);
}

class SourceFile final : public FileReader {
 public:
  explicit SourceFile(std::deque<Item> items) : items_(std::move(items)) {}

  std::optional<Item> next() override {
    if (items_.empty()) return std::nullopt;
    Item item = std::move(items_.front());
    items_.pop_front();
    return item;
  }

 private:
  std::deque<Item> items_;
};

}  // namespace

std::deque<FileReader::Item> split_source(std::string_view text, const syntax::Language& language, bool whole) {
  const std::string source = with_unix_line_ends(text);
  std::deque<FileReader::Item> items;
  const auto add = [&](std::string_view code, std::string_view name, int line) {
    Record record;
    record.line = line;
    record.fields["code"] = {std::string(code)};
    record.fields["language"] = {std::string(language.name)};
    if (!name.empty()) record.fields["name"] = {std::string(name)};
    items.emplace_back(std::move(record));
  };
  if (whole) {
    if (!is_blank(source)) add(source, "", 1);
    return items;
  }
  const auto parsed = syntax::Tree::parse_file(source, language);
  if (const auto* failure = std::get_if<syntax::ParseFailure>(&parsed)) return {Broken{failure->line, failure->reason}};
  for (const syntax::Function& function : syntax::extract_functions(std::get<syntax::Tree>(parsed))) {
    add(function.code, function.name, function.line);
  }
  return items;
}

std::unique_ptr<FileReader> open_source_file(const fs::path& path, const syntax::Language& language, bool whole) {
  return std::make_unique<SourceFile>(read_functions(path, language, whole));
}

}  // namespace cognate::data
