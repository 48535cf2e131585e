#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "data/readers/corpus_reader.h"

namespace cognate::data {

/// How much a file looks like an earlier output. A list of strings, for one, may be variants or anything else.
enum class Likeness : uint8_t { kNone, kPossible, kSure };

/// What a command writes, and how to know an earlier output of the same kind.
struct OutputKind {
  std::string_view noun;
  /// Usual for it, separated by spaces.
  std::string_view endings;
  /// Given a file's first bytes. Null if its writer judges what may be replaced, which may then be a folder.
  Likeness (*likeness)(std::string_view start);
  /// A folder that holds it gives it as rows.
  bool is_corpus = false;
};

/// All that one command reads and writes. Paths are compared by the files that they lead to, so links hide nothing.
class FileUses {
 public:
  /// A file, or a folder of which some files are read, such as a model's. An empty path is none.
  /// Messages call it by its `role`.
  void read(const fs::path& path, std::string_view role = "an input");
  void read(const CorpusReader& corpus);
  /// An empty path is standard output.
  void write(const fs::path& path, const OutputKind& kind) { outputs_.push_back({path, kind}); }

  /// Throws an InputError if an output would replace something that is read, another output, part of a model or
  /// a file of another kind; or if a pipe would be read twice.
  void check() const;

 private:
  struct Input {
    fs::path path;
    std::string_view role;
  };
  struct Output {
    fs::path path;
    OutputKind kind;
  };

  void check_pipes() const;
  void check_not_read(const fs::path& output) const;
  void check_replaceable(const Output& output) const;
  void warn_if_among_rows(const fs::path& output) const;

  std::vector<Input> named_;  // files and folders
  std::vector<std::string> found_;
  std::vector<Output> outputs_;
};

}  // namespace cognate::data
