#include <simdjson.h>
#include <spdlog/fmt/fmt.h>

#include <utility>

#include "base/text.h"
#include "data/readers/json_repair.h"
#include "data/readers/line_reader.h"
#include "data/readers/rows.h"

namespace cognate::data {
namespace {

using simdjson::dom::element;

Row::Texts strings_of(const element& list) {
  if (!list.is_array()) return std::nullopt;
  std::vector<std::string> texts;
  for (const element item : simdjson::dom::array(list)) {
    if (!item.is_string()) return std::nullopt;
    texts.emplace_back(std::string_view(item));
  }
  return texts;
}

/// For the faults that the start of a row does not show.
std::string_view explain_json_error(simdjson::error_code error) {
  switch (error) {
    case simdjson::UNCLOSED_STRING:
      return " (a string is never closed)";
    case simdjson::UNESCAPED_CHARS:
      return " (a string holds a tab or another control character that is not escaped)";
    case simdjson::STRING_ERROR:
      return " (a string holds a backslash that starts no escape)";
    case simdjson::NUMBER_ERROR:
    case simdjson::BIGINT_ERROR:
      return " (a number is malformed)";
    default:
      return "";
  }
}

class JsonRow final : public Row {
 public:
  explicit JsonRow(element object) : object_(object) {}

  std::vector<std::string> keys() const override {
    std::vector<std::string> all;
    for (const auto member : simdjson::dom::object(object_)) all.emplace_back(member.key);
    return all;
  }

  bool has(std::string_view key) const override {
    const auto value = get<element>(key);
    return value && !value->is_null();
  }
  std::optional<std::string> text(std::string_view key) const override {
    return std::optional<std::string>(get<std::string_view>(key));
  }
  std::optional<int64_t> integer(std::string_view key) const override { return get<int64_t>(key); }
  std::optional<std::string> other_number(std::string_view key) const override {
    if (const auto large = get<uint64_t>(key)) return std::to_string(*large);
    const auto real = get<double>(key);
    return real ? std::optional(fmt::format("{}", *real)) : std::nullopt;
  }
  Texts texts(std::string_view key) const override {
    const auto list = get<element>(key);
    return list ? strings_of(*list) : std::nullopt;
  }

  Numbers numbers(std::string_view key) const override {
    if (const auto one = get<double>(key)) return std::vector{*one};
    const auto list = get<simdjson::dom::array>(key);
    if (!list) return std::nullopt;
    std::vector<double> all;
    for (const element item : *list) {
      if (item.get(all.emplace_back()) != simdjson::SUCCESS) return std::nullopt;
    }
    return all;
  }

 private:
  template <typename Type>
  std::optional<Type> get(std::string_view key) const {
    Type value{};
    return object_[key].get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
  }

  element object_;
};

class JsonLines final : public FileReader {
 public:
  JsonLines(InputStream stream, const ReadOptions& options, ReadRow read_row)
      : rows_(stream.path(), options),
        read_row_(std::move(read_row)),
        lines_(std::move(stream)),
        takes_typed_lines_(options.task_format.layout == Layout::kTypedLines),
        edition_(options.edition) {}

 private:
  bool read_more(Items& items) override {
    auto line = lines_.next();
    if (!line) return false;
    if (line->too_long) {
      items.emplace_back(Broken{line->number, fmt::format("the row is over {} MiB", kMaxLineBytes >> 20)});
    } else if (takes_typed_lines_ && trimmed(line->text).starts_with("<s>")) {
      items.emplace_back(
          Record{.file = {}, .line = line->number, .fields = {{"code", {std::string(trimmed(line->text))}}}});
    } else if (!is_blank(line->text)) {
      read_row(line->text, line->number, items);
    }
    return true;
  }

  void read_row(std::string& text, int64_t line, Items& items) {
    element row;
    simdjson::error_code error = parser_.parse(text).get(row);
    if (error != simdjson::SUCCESS) {
      replace_lone_surrogates(text);
      error = parser_.parse(edition_ == Edition::kFirst ? text : repair_json(text)).get(row);
    }
    if (error == simdjson::DEPTH_ERROR) {
      items.emplace_back(Broken{line, fmt::format("JSON nested over {} deep", parser_.max_depth())});
    } else if (error == simdjson::SUCCESS ? row.is_array() && row.at(0).is_object() : line == 1 && text == "[") {
      items.emplace_back(Broken{line, "this is a JSON array, not JSON Lines; `jq -c '.[]'` puts one row on each line"});
    } else if (error != simdjson::SUCCESS) {
      const std::string why = takes_typed_lines_ ? "it does not start with <s>" : "not one valid JSON value";
      items.emplace_back(Broken{line, fmt::format("{}: {}{}", why, printable(text, 40), explain_json_error(error))});
    } else if (read_row_ && !row.is_object()) {
      items.emplace_back(Broken{line, "the row is not an object"});
    } else if (row.is_array()) {
      items.push_back(rows_.read_variants(strings_of(row), line));
    } else if (row.is_object()) {
      items = read_row_ ? read_row_(JsonRow(row), line) : rows_.read_object(JsonRow(row), line);
    } else {
      items.emplace_back(Broken{line, "the row is neither an object nor an array of variants"});
    }
  }

  RowReader rows_;
  ReadRow read_row_;
  LineReader lines_;
  bool takes_typed_lines_;
  Edition edition_;
  simdjson::dom::parser parser_;
};

}  // namespace

std::unique_ptr<FileReader> open_json_lines(InputStream stream, const ReadOptions& options, ReadRow read_row) {
  return std::make_unique<JsonLines>(std::move(stream), options, std::move(read_row));
}

}  // namespace cognate::data
