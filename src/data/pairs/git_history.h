#pragma once

#include <span>
#include <unordered_map>

#include "base/files.h"
#include "data/store/record.h"

namespace cognate::data {

/// What the recent small commits of a repository added, by which their messages find today's functions.
class GitHistory {
 public:
  /// It runs `git log`. If that fails it warns, and is empty.
  explicit GitHistory(const fs::path& repository);

  /// For each of a file's functions, the query of a commit that mostly wrote in it; or nothing.
  std::vector<std::string> describe(const fs::path& file, std::span<const Record> functions) const;

 private:
  struct Commit {
    std::string query;
    size_t lines;  // that it added to its main file
  };
  struct Patch;

  void add(const Patch& patch);

  std::vector<Commit> commits_;                        // the newest first
  std::unordered_multimap<uint64_t, size_t> authors_;  // commits, by the hash of a file's name and a line
};

/// The nearest folder above the file that has `.git`; empty if there is none.
fs::path repository_of(const fs::path& file);

}  // namespace cognate::data
