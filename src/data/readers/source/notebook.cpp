#include "data/readers/source/notebook.h"

#include <simdjson.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "data/discover/languages.h"
#include "data/readers/json_repair.h"
#include "data/readers/source/source_text.h"

namespace cognate::data {
namespace {

namespace ondemand = simdjson::ondemand;

class NotebookReader {
 public:
  explicit NotebookReader(const std::string& text) : text_(text), counted_(text_.data()) {}

  int64_t line() const { return line_; }

  Notebook read() {
    ondemand::document document = parser_.iterate(text_);
    Notebook notebook;
    for (const char* pointer : {"/metadata/language_info/name", "/metadata/kernelspec/language"}) {
      std::string_view name;
      if (document.at_pointer(pointer).get(name) != simdjson::SUCCESS || is_blank(name)) continue;
      notebook.language = language_by_name(name).empty() ? "python" : language_by_name(name);
      break;
    }
    document.rewind();
    for (ondemand::object cell : document["cells"]) {
      if (std::string_view(cell["cell_type"]) == "code") notebook.cells.push_back(read_cell(cell["source"]));
    }
    return notebook;
  }

 private:
  /// `source` is one string, or a list of them.
  Notebook::Cell read_cell(ondemand::value source) {
    Notebook::Cell cell;
    if (source.is_string()) {
      append(source, cell);
    } else {
      for (ondemand::value part : source) append(part, cell);
    }
    return cell;
  }

  void append(ondemand::value& part, Notebook::Cell& cell) {
    const char* start = part.raw_json_token().data();
    line_ += std::count(std::exchange(counted_, start), start, '\n');
    for (const char letter : with_unix_line_ends(part.get_string().value())) {
      if (cell.code.empty() || cell.code.back() == '\n') cell.lines.push_back(line_);
      cell.code += letter;
    }
  }

  simdjson::padded_string text_;
  ondemand::parser parser_;
  const char* counted_;
  int64_t line_ = 1;
};

}  // namespace

std::variant<Notebook, Broken> read_notebook(std::string_view text) {
  NotebookReader reader(repair_json(text));
  try {
    return reader.read();
  } catch (const simdjson::simdjson_error&) {
    return Broken{reader.line(), "not a whole notebook of format 4; open it in Jupyter and save it again"};
  }
}

}  // namespace cognate::data
