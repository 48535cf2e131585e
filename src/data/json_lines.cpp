#include <simdjson.h>
#include <spdlog/fmt/fmt.h>

#include <initializer_list>
#include <utility>

#include "base/text.h"
#include "data/file_reader.h"
#include "data/line_reader.h"

namespace cognate::data {
namespace {

using simdjson::dom::element;

/// Some rows of ContraCode's corpus have lost the first letters of the keyword.
void restore_function_keyword(std::string& code, std::string_view name) {
  constexpr std::string_view kKeyword = "function";
  const std::string_view word = std::string_view(code).substr(0, code.find_first_of(" (*"));
  const bool is_method = word == name && code[word.size()] == '(';
  if (!word.empty() && kKeyword.ends_with(word) && !is_method)
    code.insert(0, kKeyword, 0, kKeyword.size() - word.size());
}

/// JSON writers escape half of a surrogate pair when a string holds one, but it has no UTF-8 form.
void replace_lone_surrogates(std::string& row) {
  const auto half_at = [&](size_t at) {
    const std::string escape = at + 6 <= row.size() ? lower_case(row.substr(at, 4)) : "";
    if (!escape.starts_with("\\ud") || escape[3] < '8') return 0;
    return escape[3] < 'c' ? 1 : 2;
  };
  for (size_t at = row.find('\\'); at != std::string::npos; at = row.find('\\', at + 2)) {
    if (half_at(at) == 1 && half_at(at + 6) == 2) {
      at += 6;
    } else if (half_at(at) != 0) {
      row.replace(at, 6, "\\ufffd");
    }
  }
}

// These return what is wrong with the row, if anything.

std::string take_variants(const element& list, Record& record) {
  if (!list.is_array()) return "`variants` is not an array of strings";
  std::vector<std::string>& variants = record.fields["variants"];
  for (const element item : simdjson::dom::array(list)) {
    if (!item.is_string()) return "an array of variants must hold only strings";
    if (const std::string_view text(item); !is_blank(text)) variants.emplace_back(text);
  }
  return variants.empty() ? "the array of variants holds no code" : "";
}

std::string take_object(const element& row, Record& record) {
  const auto take = [&](const char* field, std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
      if (std::string_view text; row[key].get(text) == simdjson::SUCCESS) {
        record.fields[field] = {std::string(text)};
        return key;
      }
    }
    return std::string_view();
  };
  take("name", {"func_name", "identifier"});
  take("language", {"language"});
  if (element list; row["variants"].get(list) == simdjson::SUCCESS && !list.is_null())
    return take_variants(list, record);
  const std::string_view key = take("code", {"code", "function", "content"});
  if (key == "content") take("path", {"path"});
  if (key.empty()) return "the row has no `code` or `function` string";
  if (key == "function") restore_function_keyword(record.fields["code"].front(), record.text("name"));
  return is_blank(record.text("code")) ? fmt::format("`{}` is empty", key) : "";
}

class JsonLines final : public FileReader {
 public:
  JsonLines(const std::filesystem::path& path, bool whole) : lines_(path), whole_(whole) {
    const std::string name = path.filename().string();
    language_ = syntax::language_named(name.substr(0, name.find('.')));
  }

  std::optional<Item> next() override {
    while (functions_.empty()) {
      auto line = lines_.next();
      if (!line) return std::nullopt;
      if (line->too_long) return Broken{line->number, fmt::format("the row is over {} MiB", kMaxLineBytes >> 20)};
      if (is_blank(line->text)) continue;
      Record record;
      record.line = line->number;
      if (std::string fault = take_row(line->text, record); !fault.empty())
        return Broken{line->number, std::move(fault)};
      if (!record.fields.contains("path") || language_ == nullptr) return record;
      functions_ = split_source(record.text("code"), *language_, whole_);
      for (Item& item : functions_) std::visit([&](auto& part) { part.line = line->number; }, item);
    }
    Item item = std::move(functions_.front());
    functions_.pop_front();
    return item;
  }

 private:
  std::string take_row(std::string& text, Record& record) {
    element row;
    simdjson::error_code error = parser_.parse(text).get(row);
    if (error == simdjson::STRING_ERROR) {
      replace_lone_surrogates(text);
      error = parser_.parse(text).get(row);
    }
    if (error == simdjson::DEPTH_ERROR) return fmt::format("JSON nested over {} deep", parser_.max_depth());
    if (error != simdjson::SUCCESS) return fmt::format("not one valid JSON value: {}", printable(text, 40));
    if (row.is_array()) return take_variants(row, record);
    return row.is_object() ? take_object(row, record) : "the row is neither an object nor an array of variants";
  }

  LineReader lines_;
  bool whole_;
  const syntax::Language* language_;
  std::deque<Item> functions_;
  simdjson::dom::parser parser_;
};

}  // namespace

std::unique_ptr<FileReader> open_json_lines(const std::filesystem::path& path, bool whole) {
  return std::make_unique<JsonLines>(path, whole);
}

}  // namespace cognate::data
