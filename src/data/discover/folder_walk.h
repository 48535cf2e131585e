#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/tally.h"
#include "data/discover/path_pattern.h"
#include "data/read_options.h"

namespace cognate::data {

struct FoundFile {
  /// From the folder that was walked.
  std::string path;
  /// How much of `path` names its repository: the nearest folder with `.git`, or else the first folder of the path.
  size_t repository_length;
};

struct FolderListing {
  std::vector<FoundFile> sources;
  std::vector<FoundFile> json_lines;
  std::vector<FoundFile> pickles;
  std::vector<FoundFile> tables;  // Parquet and Arrow
  /// They also count as of an unknown kind, since most are no corpus.
  std::vector<FoundFile> csv;
  /// Files of no known kind that a pattern itself matches.
  std::vector<FoundFile> matched;
  /// By singular noun, such as "vendored folder".
  Tally skipped;
};

/// The files under `root`, in no order. With patterns, only those that one matches, or that lie in a folder that one
/// matches. Hidden names and Cognate's own files are passed over. A link to a folder is followed only where a pattern
/// bounds the depth.
FolderListing walk_folder(const std::filesystem::path& root, const std::vector<PathPattern>& patterns, Included include,
                          Edition edition);

/// What a key of `skipped` starts with if it counts the files of an unknown extension, which follows.
constexpr std::string_view kUnknownKind = "unknown ";

/// That key for a file.
std::string unknown_kind(const std::filesystem::path& file);

bool is_named_as_json_lines(std::string_view name);
/// Parquet or Arrow.
bool is_named_as_table(std::string_view name);
/// Or TSV, either perhaps compressed.
bool is_named_as_csv(std::string_view name);
/// Any of those three.
bool is_named_as_rows(std::string_view name);

/// Whether the name ends in .pickle or .pkl, perhaps with .gz.
bool is_named_as_pickle(std::string_view name);

}  // namespace cognate::data
