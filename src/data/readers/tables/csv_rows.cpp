// A table of separated values as a corpus.

#include <charconv>

#include "base/json.h"
#include "base/text.h"
#include "data/readers/rows.h"
#include "data/readers/tables/csv.h"
#include "data/readers/tables/python_list.h"

namespace cognate::data {
namespace {

/// Every cell is text, and an empty one is null. A list is written as JSON, Python or NumPy writes it.
class CsvRow final : public Row {
 public:
  explicit CsvRow(const CsvReader& table) : table_(table) {}

  std::vector<std::string> keys() const override { return table_.columns(); }
  bool has(std::string_view key) const override { return !cell(key).empty(); }
  std::optional<std::string> text(std::string_view key) const override {
    return has(key) ? std::optional(std::string(cell(key))) : std::nullopt;
  }
  std::optional<int64_t> integer(std::string_view /*key*/) const override { return std::nullopt; }

  Texts texts(std::string_view key) const override {
    const std::string_view list = trimmed(cell(key));
    if (!list.starts_with('[')) return std::nullopt;
    const auto is_flat = [](int depth, auto&&...) { return depth <= 1; };
    const SortedJson items = SortedJson::parse(list, is_flat, /*allow_exceptions=*/false);
    if (items.is_array() && std::ranges::all_of(items, &SortedJson::is_string))
      return items.get<std::vector<std::string>>();
    return parse_python_list(list);
  }

  Numbers numbers(std::string_view key) const override {
    constexpr std::string_view kBetween = "[], \t\n";
    const std::string_view list = cell(key);
    std::vector<double> all;
    for (size_t at = 0; (at = list.find_first_not_of(kBetween, at)) != std::string_view::npos;) {
      const auto [end, error] = std::from_chars(&list[at], &list.back() + 1, all.emplace_back());
      if (error != std::errc()) return std::nullopt;
      at = end - list.data();
    }
    return all;
  }

 private:
  std::string_view cell(std::string_view key) const { return table_[lower_case(key)]; }

  const CsvReader& table_;
};

class CsvRows final : public FileReader {
 public:
  CsvRows(InputStream stream, ReadRow read_row) : table_(std::move(stream), {}), read_row_(std::move(read_row)) {}

 private:
  bool read_more(Items& items) override {
    if (!table_.next()) return false;
    if (table_.overflows()) {
      items = {Broken{table_.line(), "the row has more cells than the header, so a separator is not in quotes"}};
    } else {
      items = read_row_(CsvRow(table_), table_.line());
    }
    return true;
  }

  CsvReader table_;
  ReadRow read_row_;
};

}  // namespace

std::unique_ptr<FileReader> open_csv(InputStream stream, ReadRow read_row) {
  return std::make_unique<CsvRows>(std::move(stream), std::move(read_row));
}

}  // namespace cognate::data
