#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "syntax/language.h"

namespace cognate::data {

struct CorpusFile {
  std::string path;
  /// Which of the inputs it came from.
  size_t input;
  /// Null for JSON Lines.
  const syntax::Language* language;
  bool in_folder;
  /// Of its input's number and its path within that input, so the same wherever the corpus is kept.
  uint64_t name_hash;
};

/// The files of each input in turn, a folder's by name. A folder gives its source files or, if it has none, its JSON
/// Lines files; hidden folders and links to folders are not entered. An input that gives no file is an InputError.
std::vector<CorpusFile> list_corpus_files(const std::vector<std::string>& inputs);

/// Changes when a file is written, replaced, added or removed; needs no reading. Zero if one is a pipe.
uint64_t stamp_of(const std::vector<CorpusFile>& files);

}  // namespace cognate::data
