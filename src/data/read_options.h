#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <map>
#include <memory>
#include "cognate/choices.h"
#include "data/readers/item.h"

namespace cognate::data {

using cognate::Included;

/// The rules by which files become examples. A run keeps the edition that it began with, so that it resumes on the same
/// examples. docs/data.md lists the differences.
enum class Edition : uint8_t { kFirst = 1, kSecond = 2 };

/// What a task's files may hold, besides code.
enum class Layout : uint8_t {
  kCode,
  kClasses,       // one JSON list of lists of solutions
  kDocumented,    // a source file's functions come with their docstrings
  kTypedLines,    // DeepTyper's lines, each of which becomes a record's `code`
  kTraceTables,   // an input is a folder of TraceBERT's, and each link is a record
  kTranslations,  // a row may hold its code in a second language
};

enum class Use : uint8_t { kTraining, kScoring, kPredicting };

/// A column of a row that a task reads. The row's record keeps it as the field `name`.
struct Column {
  enum Type : uint8_t {
    kText,   // under a key that ends in `_tokens`, a list that is joined by spaces
    kTag,    // text or a number
    kList,   // of texts
    kTexts,  // a text, or a list of several
    // These gather what all the keys hold, and the keys numbered from them, such as `negative_1`.
    kAllTexts,
    kAllNumbers,
  };

  std::string name;
  /// The keys that a row may have it under. They come before those that the field usually has.
  std::vector<std::string_view> keys;
  Type type = kText;
  /// A row without it is broken, except in predicting.
  bool is_label = false;
  /// It is not read from a row that has one of these keys.
  std::vector<std::string_view> unless{};
};

/// The keys that a user has named for each role; see data/readers/columns.h.
using ColumnNames = std::map<std::string, std::vector<std::string>>;

/// Which part to read of a data set that has several.
struct Split {
  static Split for_use(Use use) {
    if (use == Use::kTraining) return {{"train"}};
    return {{"test", "dev", "valid", "validation"}};
  }
  static Split for_validation() { return {{"dev", "valid", "validation", "test"}}; }

  std::vector<std::string> names;  // the first that it has
  bool is_asked_for = false;       // so an input without splits is an error
};

class NamedColumns;
class Row;

/// How a task reads a corpus.
struct TaskFormat {
  std::string task{};  // empty for none
  Layout layout = Layout::kCode;
  Use use = Use::kTraining;
  /// Checks a record, and may change it or make several. Its id counts the records before they are refined.
  std::function<Items(Record record, Use use)> preprocess{};
  std::vector<Column> columns{};
  /// Texts search for code. It reads folders in BEIR's layout too.
  bool is_retrieval = false;
};

struct ReadOptions {
  /// Take records from several files in turn, and the files in a scrambled order. No seed enters into it.
  bool interleave = false;
  /// A broken row or file is an error, and is not skipped.
  bool strict = false;
  /// This share is held out, by a hash of each example's file or, if it has none, of its code.
  double held_out_share = 0;
  /// Yield what is held out, and not the rest. Broken rows go unreported, since the reader of the rest reports them.
  bool held_out = false;
  /// A source file, or a row that holds one in `content`, is one example and is not split into its functions.
  bool whole_files = false;
  /// Every row is one example as it stands, so that what is written for each example lines up with the rows.
  bool whole_rows = false;
  /// Given to records that name no language.
  std::string language{};
  Included include{};
  /// Hold out whole repositories.
  bool by_repository = false;
  /// Keep the first of the examples that differ only in white space, on whichever side of the split it is. The readers
  /// of both sides must then have the same options.
  bool drop_duplicates = false;
  /// If not empty, the share of the records that each input gives. Inputs start again until all have been read.
  std::vector<double> weights{};
  /// The folder for nameless temporary files; see `open_nameless_file`.
  std::filesystem::path scratch{};
  TaskFormat task_format{};
  Edition edition = Edition::kSecond;
  /// Functions of source files come with their `qualified_name`, `header` and `docstring`.
  bool describe = false;
  /// Of longer code or text, only the start is kept.
  size_t longest_text = SIZE_MAX;
  /// The memory that reading may take. Source code that would need more is an InputError, before it is parsed.
  int64_t memory_room = INT64_MAX;
  ColumnNames column_names{};
  /// One of those that no row has is an InputError.
  bool requires_named_columns = true;
  Split split = Split::for_use(Use::kTraining);
  /// If not empty, the records are pairs of these kinds, without duplicates; see data/pairs/pair_maker.h.
  std::vector<std::string> pairs{};
  /// A `CorpusReader` makes it from `column_names`, for the readers of its files.
  std::shared_ptr<NamedColumns> named_columns{};
};

}  // namespace cognate::data
