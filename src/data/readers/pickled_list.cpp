#include <simdjson.h>
#include <spdlog/fmt/fmt.h>

#include <utility>

#include "base/text.h"
#include "data/readers/rows.h"
#include "pickle/pickle.h"

namespace cognate::data {
namespace {

using pickle::Kind;
using pickle::Value;

std::optional<std::string> text_of(const Value* value) {
  if (value == nullptr || value->kind != Kind::kString) return std::nullopt;
  if (simdjson::validate_utf8(value->text)) return value->text;
  // Python writes half of a surrogate pair as if it were a character. Other stray bytes are from Python 2.
  std::string text = value->text;
  for (size_t at = text.find('\xed'); at != std::string::npos && at + 2 < text.size(); at = text.find('\xed', at + 1)) {
    if ((text[at + 1] & 0xe0) == 0xa0) text.replace(at, 3, "\ufffd");
  }
  return decode_text(text);
}

Row::Texts texts_of(const Value* value) {
  const auto elements = value == nullptr ? std::nullopt : value->elements();
  if (!elements) return std::nullopt;
  std::vector<std::string> texts;
  for (const Value* element : *elements) {
    auto text = text_of(element);
    if (!text) return std::nullopt;
    texts.push_back(std::move(*text));
  }
  return texts;
}

class PickledRow final : public Row {
 public:
  explicit PickledRow(const Value& dict) : dict_(dict) {}

  std::vector<std::string> keys() const override {
    std::vector<std::string> all;
    all.reserve(dict_.entries.size());
    for (const auto& [key, value] : dict_.entries) all.push_back(text_of(key).value_or("?"));
    return all;
  }

  bool has(std::string_view key) const override {
    const Value* value = dict_.find(key);
    return value != nullptr && value->kind != Kind::kNone;
  }
  std::optional<std::string> text(std::string_view key) const override { return text_of(dict_.find(key)); }
  std::optional<int64_t> integer(std::string_view key) const override {
    const Value* value = dict_.find(key);
    return value != nullptr && value->kind == Kind::kInteger ? std::optional(value->integer) : std::nullopt;
  }
  Texts texts(std::string_view key) const override { return texts_of(dict_.find(key)); }

  Numbers numbers(std::string_view key) const override {
    const Value* value = dict_.find(key);
    if (value == nullptr) return std::nullopt;
    const auto list = value->elements();
    std::vector<double> all;
    for (const Value* item : list ? std::vector(list->begin(), list->end()) : std::vector{value}) {
      if (item->kind != Kind::kInteger && item->kind != Kind::kFloat) return std::nullopt;
      all.push_back(item->kind == Kind::kFloat ? item->real : static_cast<double>(item->integer));
    }
    return all;
  }

 private:
  const Value& dict_;
};

/// Each element is a row, and its number from 1 serves as its line. A file may hold several lists in a row.
class PickledList final : public FileReader {
 public:
  PickledList(InputStream stream, const ReadOptions& options)
      : stream_(std::move(stream)), rows_(stream_.path(), options), scratch_(options.scratch) {}

 private:
  bool read_more(Items& items) override {
    if (!list_) {
      // Looking past the end of a list also checks the gzip checksum.
      if (stream_.peek().empty()) return false;
      list_.emplace(stream_, count_ == 0 ? stream_.path() : fmt::format("{} (after its list)", stream_.path()),
                    scratch_);
    }
    if (const Value* element = list_->next()) {
      read_element(*element, ++count_, items);
    } else {
      list_.reset();
    }
    return true;
  }

  void read_element(const Value& element, int64_t number, Items& items) const {
    if (element.kind == Kind::kDict || !element.entries.empty()) {
      items = rows_.read_object(PickledRow(element), number);
    } else if (Row::Texts variants = texts_of(&element)) {
      for (std::string& code : *variants) restore_function_keyword(code, std::nullopt);
      items.push_back(rows_.read_variants(std::move(variants), number));
    } else if (element.kind == Kind::kString) {
      Value key;
      key.kind = Kind::kString;
      key.text = "code";
      Value row;
      row.entries.push_back({&key, &element});
      items = rows_.read_object(PickledRow(row), number);
    } else {
      items.emplace_back(
          Broken{number, fmt::format("the element is {}, where a set of strings or a dict with `code` is expected",
                                     element.describe())});
    }
  }

  InputStream stream_;
  RowReader rows_;
  fs::path scratch_;
  std::optional<pickle::ListReader> list_;
  int64_t count_ = 0;
};

}  // namespace

std::unique_ptr<FileReader> open_pickled_list(InputStream stream, const ReadOptions& options) {
  return std::make_unique<PickledList>(std::move(stream), options);
}

}  // namespace cognate::data
