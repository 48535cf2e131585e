#include "data/readers/file_reader.h"

#include <utility>

#include "data/discover/folder_walk.h"
#include "data/readers/other_formats.h"

namespace cognate::data {

std::optional<Item> FileReader::next() {
  while (items_.empty()) {
    if (!read_more(items_)) return std::nullopt;
  }
  Item item = std::move(items_.front());
  items_.pop_front();
  return item;
}

std::unique_ptr<FileReader> open_corpus_file(const CorpusFile& file, const ReadOptions& options) {
  const Layout layout = options.task_format.layout;
  if (layout == Layout::kTraceTables) return open_trace_tables(file, options);
  if (!file.language.empty()) return open_source_file(file, options);
  InputStream stream(file.path);
  const std::string_view start = stream.peek();
  if (options.edition != Edition::kFirst) refuse_other_format(start, file.path);
  const bool names_protocol = start.size() >= 2 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5;
  if (names_protocol || is_named_as_pickle(file.path)) return open_pickled_list(std::move(stream), options);
  if (layout == Layout::kClasses && starts_solution_lists(start))
    return open_solution_lists(std::move(stream), options);
  if (options.edition != Edition::kFirst && layout != Layout::kTypedLines) refuse_table(start, file.path);
  return open_json_lines(std::move(stream), options);
}

}  // namespace cognate::data
