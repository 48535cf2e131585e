#include "data/readers/file_reader.h"

#include <utility>

#include "base/text.h"
#include "data/discover/folder_walk.h"
#include "data/readers/other_formats.h"
#include "data/readers/rows.h"

namespace cognate::data {

std::optional<Item> FileReader::next() {
  while (items_.empty()) {
    if (!read_more(items_)) return std::nullopt;
  }
  Item item = std::move(items_.front());
  items_.pop_front();
  return item;
}

namespace {

bool holds_csv(InputStream& stream) {
  const bool is_json = trimmed(decode_text(stream.peek().substr(0, 256))).find_first_of("{[") == 0;
  return !is_json && is_named_as_csv(stream.path());
}

}  // namespace

std::unique_ptr<FileReader> open_rows(const std::string& path, ReadRow read_row) {
  InputStream stream = InputStream::of_rows(path);
  refuse_other_format(stream.peek(), path);
  if (holds_csv(stream)) return open_csv(std::move(stream), std::move(read_row));
  return open_json_lines(std::move(stream), {}, std::move(read_row));
}

std::unique_ptr<FileReader> open_corpus_file(const CorpusFile& file, const ReadOptions& options) {
  const Layout layout = options.task_format.layout;
  const bool is_first_edition = options.edition == Edition::kFirst;
  if (layout == Layout::kTraceTables) return open_trace_tables(file, options);
  if (file.benchmark) return open_benchmark(*file.benchmark, options);
  if (!file.language.empty()) return open_source_file(file, options);
  InputStream stream = is_first_edition ? InputStream(file.path) : InputStream::of_rows(file.path);
  const std::string_view start = stream.peek();
  if (!is_first_edition) refuse_other_format(start, file.path);
  const bool names_protocol = start.size() >= 2 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5;
  if (names_protocol || is_named_as_pickle(file.path)) return open_pickled_list(std::move(stream), options);
  if (layout == Layout::kClasses && starts_solution_lists(start))
    return open_solution_lists(std::move(stream), options);
  if (is_first_edition || layout == Layout::kTypedLines || !holds_csv(stream))
    return open_json_lines(std::move(stream), options);
  return open_csv(std::move(stream), std::bind_front(&RowReader::read_object, RowReader(file.path, options)));
}

}  // namespace cognate::data
