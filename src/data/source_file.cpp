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

std::deque<FileReader::Item> read_functions(const fs::path& path, const syntax::Language& language) {
  if (::access(path.c_str(), R_OK) != 0) return {Broken{1, "the file cannot be read"}};
  if (fs::file_size(path) > syntax::kMaxSourceBytes) {
    return {Broken{1, fmt::format("the file is over {} MiB", syntax::kMaxSourceBytes >> 20)}};
  }
  const std::string source = with_unix_line_ends(decode_text(read_file(path, syntax::kMaxSourceBytes)));
  const auto parsed = syntax::Tree::parse_file(source, language);
  if (const auto* failure = std::get_if<syntax::ParseFailure>(&parsed)) return {Broken{failure->line, failure->reason}};
  std::deque<FileReader::Item> items;
  for (const syntax::Function& function : syntax::extract_functions(std::get<syntax::Tree>(parsed))) {
    Record record;
    record.line = function.line;
    record.fields["code"] = {std::string(function.code)};
    record.fields["language"] = {std::string(language.name)};
    if (!function.name.empty()) record.fields["name"] = {std::string(function.name)};
    items.emplace_back(std::move(record));
  }
  return items;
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

std::unique_ptr<FileReader> open_source_file(const fs::path& path, const syntax::Language& language) {
  return std::make_unique<SourceFile>(read_functions(path, language));
}

}  // namespace cognate::data
