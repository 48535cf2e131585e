#include "data/pairs/git_history.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/hash.h"
#include "base/process/child_process.h"
#include "base/text.h"
#include "data/discover/languages.h"
#include "data/pairs/prose.h"
#include "data/readers/line_reader.h"

namespace cognate::data {
namespace {

constexpr int kMostCommits = 5000;
// The message of a larger commit is about no single function.
constexpr size_t kMostFilesInCommit = 3;
constexpr size_t kMostLinesInCommit = 200;
constexpr char kSubjectMark = '\1';

/// Zero for a line as plain as `}`.
uint64_t hash_of_line(const fs::path& file, std::string_view line) {
  constexpr size_t kShortestLine = 8;
  line = trimmed(line);
  return line.size() < kShortestLine ? 0 : hash_bytes(line, hash_bytes(file.native()));
}

/// Folders move more often than files are renamed, so a file that is gone is known by its name alone.
fs::path name_today(const fs::path& repository, const fs::path& file) {
  std::error_code unreadable;
  return fs::exists(repository / file, unreadable) ? repository / file : file.filename();
}

/// A repository's own config can name programs for git to run. These flags and variables turn off each that `log` has.
ProgramOutput start_git_log(const fs::path& repository) {
  return {{"git",
           "--no-pager",
           "-C",
           repository.string(),
           "-c",
           "core.fsmonitor=false",
           "-c",
           "core.quotePath=false",
           "log",
           "--no-ext-diff",
           "--no-textconv",
           "--no-show-signature",
           "--submodule=short",
           "--no-color",
           "--no-merges",
           "--no-renames",
           "--no-prefix",
           "--encoding=UTF-8",
           "--patch",
           "--unified=0",
           fmt::format("--max-count={}", kMostCommits),
           fmt::format("--format={}%s", kSubjectMark)},
          {"GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "GIT_DIR=.git"}};
}

}  // namespace

struct GitHistory::Patch {
  std::string query;
  std::map<std::string, std::set<uint64_t>> added;  // by source file
};

GitHistory::GitHistory(const fs::path& repository) {
  ProgramOutput git = start_git_log(repository);
  Patch patch;
  fs::path file;
  fs::path name;
  for (LineReader lines{InputStream(git.path())}; const auto line = lines.next();) {
    const std::string_view text = line->text;
    if (text.starts_with(kSubjectMark)) {
      add(std::exchange(patch, {query_from_commit(text.substr(1)), {}}));
    } else if (text.starts_with("+++ ")) {
      file = trimmed(text.substr(4));
      name = name_today(repository, file);
      if (language_by_extension(file).empty() || patch.added.size() > kMostFilesInCommit) file.clear();
    } else if (text.starts_with('+') && !file.empty()) {
      std::set<uint64_t>& added = patch.added[file];
      const uint64_t hash = hash_of_line(name, text.substr(1));
      if (hash != 0 && added.size() <= kMostLinesInCommit) added.insert(hash);
    }
  }
  add(patch);
  if (const std::string failure = git.finish(); !failure.empty())
    spdlog::warn("{}: commit messages may be missing, since `git log` failed: {}", printable(repository.string()),
                 failure);
}

void GitHistory::add(const Patch& patch) {
  if (is_no_sentence(patch.query) || patch.added.empty() || patch.added.size() > kMostFilesInCommit) return;
  const auto& lines = std::ranges::max_element(patch.added, {}, [](const auto& entry) {
                        const bool is_test = lower_case(entry.first).find("test") != std::string::npos;
                        return std::pair(!is_test, entry.second.size());
                      })->second;
  if (lines.size() > kMostLinesInCommit) return;
  for (const uint64_t line : lines) authors_.emplace(line, commits_.size());
  commits_.push_back({patch.query, lines.size()});
}

std::vector<std::string> GitHistory::describe(const fs::path& file, std::span<const Record> functions) const {
  // For each commit, the function that holds most of its lines, and of those the shortest.
  std::map<size_t, std::tuple<size_t, int64_t, size_t>> holders;
  std::map<size_t, size_t> touched;  // for each commit, how many functions have any
  const std::array names{fs::weakly_canonical(fs::absolute(file)), file.filename()};
  for (size_t function = 0; function < functions.size(); ++function) {
    const std::string_view code = functions[function].text("code");
    std::set<uint64_t> lines;
    for (const auto line : std::views::split(code, '\n')) {
      for (const fs::path& name : names) lines.insert(hash_of_line(name, {line.begin(), line.end()}));
    }
    std::map<size_t, size_t> held;
    for (const uint64_t line : lines) {
      for (auto [author, end] = authors_.equal_range(line); author != end; ++author) ++held[author->second];
    }
    for (const auto& [commit, count] : held) {
      holders[commit] = std::max(holders[commit], {count, -std::ssize(code), function});
      ++touched[commit];
    }
  }
  std::vector<std::string> queries(functions.size());
  std::vector<size_t> most(functions.size());
  for (const auto& [commit, holder] : holders) {
    const auto [count, shortness, function] = holder;
    const bool could_be_any = count == 1 && touched[commit] > 1;
    if (could_be_any || 2 * count <= commits_[commit].lines || count <= most[function]) continue;
    most[function] = count;
    queries[function] = commits_[commit].query;
  }
  return queries;
}

fs::path repository_of(const fs::path& file) {
  std::error_code unreadable;
  for (fs::path folder = fs::weakly_canonical(fs::absolute(file), unreadable); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (fs::exists(folder / ".git", unreadable)) return folder;
  }
  return {};
}

}  // namespace cognate::data
