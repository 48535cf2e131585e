// A retrieval benchmark in BEIR's layout. For scoring, each judged query is a record with `docstring`, `relevant` and
// `grades`, and each document one with `code`. For training, each relevant document makes a pair with its query.

#include <spdlog/spdlog.h>

#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "data/readers/columns.h"
#include "data/readers/rows.h"

namespace cognate::data {
namespace {

Items read_benchmark_row(const Row& row, int64_t line, const std::vector<Column>& columns) {
  Record record;
  record.line = line;
  for (const Column& column : columns) {
    if (std::string fault = take_column(row, column, record, Edition::kSecond); !fault.empty())
      return {Broken{line, std::move(fault)}};
    if (column.is_label && !record.fields.contains(column.name))
      return {Broken{line, fmt::format("the row has no `{}`", column.keys.front())}};
  }
  return {std::move(record)};
}

/// The rows of some files, one file after another.
class RowsOfFiles {
 public:
  RowsOfFiles(std::vector<std::string> paths, std::vector<Column> columns)
      : paths_(std::move(paths)), columns_(std::move(columns)) {}

  /// Broken rows go to `broken`.
  std::optional<Record> next(Items& broken) {
    for (; file_ < paths_.size(); ++file_, reader_.reset()) {
      const auto read_row = [this](const Row& row, int64_t line) { return read_benchmark_row(row, line, columns_); };
      if (!reader_) reader_ = open_rows(paths_[file_], read_row);
      while (std::optional<Item> item = reader_->next()) {
        if (auto* record = std::get_if<Record>(&*item)) {
          record->file = paths_[file_];
          return std::move(*record);
        }
        std::get<Broken>(broken.emplace_back(std::move(*item))).file = paths_[file_];
      }
    }
    return std::nullopt;
  }

 private:
  std::vector<std::string> paths_;
  std::vector<Column> columns_;
  size_t file_ = 0;
  std::unique_ptr<FileReader> reader_;
};

Column id_column(std::string name, std::vector<std::string_view> keys) {
  return {std::move(name), std::move(keys), Column::kTag, /*is_label=*/true};
}

class Benchmark final : public FileReader {
 public:
  Benchmark(const BenchmarkFiles& files, const ReadOptions& options)
      : files_(files),
        makes_pairs_(options.task_format.use == Use::kTraining),
        documents_(files.corpus, {id_column("index", {"_id", "id"}), {"title", {"title"}}, {"text", {"text"}}}) {}

 private:
  bool read_more(Items& items) override {
    if (!std::exchange(started_, true)) {
      read_judgements(items);
      read_queries(items);
      return true;
    }
    std::optional<Record> document = documents_.next(items);
    if (document) add_document(*document, items);
    if (!document && items.empty() && !unseen_.empty()) {
      spdlog::warn("{}: {} judged relevant, such as {}, cannot be found, since the corpus has no such id",
                   printable(files_.judgements.front()), counted(std::ssize(unseen_), "document"),
                   printable(unseen_.begin()->first));
    }
    return document || !items.empty();
  }

  void read_judgements(Items& items) {
    RowsOfFiles rows(files_.judgements, {id_column("query", {"query-id", "query_id"}),
                                         id_column("document", {"corpus-id", "corpus_id"}),
                                         {"grade", {"score"}, Column::kAllNumbers, /*is_label=*/true}});
    while (const std::optional<Record> row = rows.next(items)) {
      const double grade = std::strtod(row->values("grade").front().c_str(), nullptr);
      const auto [known, is_new] = grades_[std::string(row->text("query"))].emplace(row->text("document"), grade);
      if (known->second != grade) items.emplace_back(Broken{row->line, "this pair has another score above", row->file});
    }
  }

  void read_queries(Items& items) {
    RowsOfFiles rows(files_.queries, {id_column("index", {"_id", "id"}), {"docstring", {"text"}}});
    while (std::optional<Record> query = rows.next(items)) {
      const auto judged = grades_.extract(std::string(query->text("index")));
      if (!judged) continue;  // it belongs to another split
      if (query->text("docstring").empty()) {
        items.emplace_back(Broken{query->line, "the query has no `text`", query->file});
        continue;
      }
      query->fields.insert({{"relevant", {}}, {"grades", {}}});
      for (const auto& [document, grade] : judged.mapped()) {
        if (grade <= 0) continue;
        query->fields["relevant"].push_back(document);
        query->fields["grades"].push_back(fmt::format("{}", grade));
        unseen_[document].emplace_back(makes_pairs_ ? query->text("docstring") : "");
      }
      if (!makes_pairs_) items.emplace_back(std::move(*query));
    }
    if (grades_.empty()) return;
    items.emplace_back(Broken{1,
                              fmt::format("the queries lack {} of those judged here, such as {}", grades_.size(),
                                          printable(grades_.begin()->first)),
                              files_.judgements.front()});
  }

  void add_document(const Record& row, Items& items) {
    const std::string id(row.text("index"));
    if (!ids_.insert(id).second) {
      items.emplace_back(Broken{row.line, fmt::format("the id {} is taken already", printable(id)), row.file});
      return;
    }
    const std::string text(trimmed(fmt::format("{} {}", row.text("title"), row.text("text"))));
    Record document{.file = {}, .line = row.line, .fields = {{"index", {id}}, {"code", {text}}}};
    const auto queries = unseen_.extract(id);
    if (!makes_pairs_) items.emplace_back(document);
    if (!makes_pairs_ || !queries) return;
    for (const std::string& query : queries.mapped()) {
      document.fields["docstring"] = {query};
      items.emplace_back(document);
    }
  }

  BenchmarkFiles files_;
  bool makes_pairs_;
  bool started_ = false;
  RowsOfFiles documents_;
  std::map<std::string, std::map<std::string, double>> grades_;  // by query and document
  /// The relevant documents that have not come yet, each with the texts of its queries.
  std::map<std::string, std::vector<std::string>> unseen_;
  std::unordered_set<std::string> ids_;
};

}  // namespace

std::unique_ptr<FileReader> open_benchmark(const BenchmarkFiles& files, const ReadOptions& options) {
  return std::make_unique<Benchmark>(files, options);
}

}  // namespace cognate::data
