#include "data/discover/corpus_files.h"

#include <spdlog/fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "data/discover/benchmark_files.h"
#include "data/discover/folder_walk.h"
#include "data/discover/hub_files.h"
#include "data/discover/languages.h"
#include "data/readers/file_reader.h"
#include "data/readers/other_formats.h"
#include "data/readers/source/source_text.h"
#include "hub/repository.h"

namespace cognate::data {
namespace {

/// A data set often comes with a few scripts.
constexpr size_t kMostScripts = 10;
constexpr uint64_t kDataOverScripts = 100;

/// The longest leading part of a glob that is a folder, and the patterns in the rest.
std::pair<fs::path, std::vector<PathPattern>> split_glob(const std::string& glob) {
  fs::path root;
  std::string rest;
  for (const fs::path& part : fs::path(glob)) {
    if (std::error_code missing; rest.empty() && fs::is_directory(root / part, missing)) {
      root /= part;
    } else if (!part.empty()) {
      rest += (rest.empty() ? "" : "/") + part.string();
    }
  }
  std::vector<PathPattern> patterns;
  for (const std::string& pattern : expand_braces(rest)) patterns.emplace_back(pattern);
  return {root.empty() ? "." : root, std::move(patterns)};
}

uint64_t total_bytes(const fs::path& root, const std::vector<FoundFile>& files) {
  uint64_t bytes = 0;
  for (const FoundFile& file : files) bytes += fs::file_size(root / file.path);
  return bytes;
}

bool is_notebook(const FoundFile& file) { return source_kind(file.path) == kNotebook; }

/// Notebooks do not count, since a data set often comes with some, and their outputs make them large.
bool is_mainly_source(const fs::path& root, const FolderListing& listing) {
  std::vector<FoundFile> scripts = listing.sources;
  std::erase_if(scripts, is_notebook);
  if (scripts.empty()) return false;
  return scripts.size() > kMostScripts || total_bytes(root, listing.json_lines) + total_bytes(root, listing.tables) <=
                                              kDataOverScripts * total_bytes(root, scripts);
}

/// Takes one kind of file, and counts the other kinds as skipped.
std::vector<FoundFile> choose_files(const fs::path& root, const std::vector<PathPattern>& patterns, Included include,
                                    Edition edition, Tally& skipped) {
  FolderListing listing = walk_folder(root, patterns, include, edition);
  skipped = listing.skipped;
  const auto pass_over = [&](const char* noun, size_t count) {
    if (count > 0) skipped[noun] = static_cast<int64_t>(count);
  };
  if (is_mainly_source(root, listing)) {
    pass_over("data file", listing.json_lines.size() + listing.pickles.size() + listing.tables.size());
    return std::move(listing.sources);
  }
  // Data sets are usually kept out of git.
  include.ignored = true;
  FolderListing all = skipped.contains("ignored folder") ? walk_folder(root, patterns, include, edition) : listing;
  const bool has_rows = !all.json_lines.empty() || !all.pickles.empty() || !all.tables.empty();
  if (!has_rows && !listing.sources.empty()) return std::move(listing.sources);
  pass_over("source file", listing.sources.size());
  if (!all.json_lines.empty()) pass_over("pickle", all.pickles.size());
  if (!all.json_lines.empty() || !all.pickles.empty()) pass_over("table", all.tables.size());
  std::vector<FoundFile>& rows = !all.json_lines.empty() ? all.json_lines
                                 : !all.pickles.empty()  ? all.pickles
                                 : !all.tables.empty()   ? all.tables
                                 : !all.matched.empty()  ? all.matched
                                                         : all.csv;
  if (&rows == &all.csv) {
    for (const FoundFile& file : rows) skipped.erase(unknown_kind(file.path));
  }
  if (!rows.empty()) skipped.erase("ignored folder");
  if (&rows == &all.matched && !rows.empty()) {
    std::erase_if(skipped, [](const auto& entry) { return entry.first.starts_with(kUnknownKind); });
  }
  return std::move(rows);
}

std::vector<CorpusFile> describe_found(const fs::path& root, std::vector<FoundFile> found, size_t number,
                                       Included include, Edition edition) {
  std::ranges::sort(found, {}, &FoundFile::path);
  // A corpus that is minified throughout is meant to be.
  const bool skip_if_minified = !include.minified && !std::ranges::all_of(found, [&](const FoundFile& file) {
    return !source_kind(file.path, edition).empty() && is_minified_file(root / file.path);
  });
  std::vector<CorpusFile> files;
  files.reserve(found.size());
  for (const auto& [path, repository_length] : found) {
    const std::string_view kind = source_kind(path, edition);
    files.push_back({(root / path).string(), number, kind, true, skip_if_minified && kind != kNotebook,
                     hash_bytes(path, number), hash_bytes(path.substr(0, repository_length), number)});
  }
  return files;
}

/// "3 files of other kinds (2 .md, 1 .txt)", or nothing.
std::string describe_unknown(const Tally& skipped) {
  constexpr size_t kMostNamed = 5;
  std::vector<std::pair<int64_t, std::string>> kinds;
  int64_t total = 0;
  for (const auto& [noun, count] : skipped) {
    if (!noun.starts_with(kUnknownKind)) continue;
    const std::string extension = printable(noun.substr(kUnknownKind.size()), 20);
    kinds.emplace_back(count, fmt::format("{} {}", count, extension.empty() ? "without extension" : extension));
    total += count;
  }
  if (total == 0) return "";
  std::ranges::stable_sort(kinds, std::greater(), [](const auto& kind) { return kind.first; });
  std::string list;
  for (size_t i = 0; i < std::min(kMostNamed, kinds.size()); ++i) list += (i > 0 ? ", " : "") + kinds[i].second;
  return fmt::format("{} of {} ({}{})", counted(total, "file"), total == 1 ? "another kind" : "other kinds", list,
                     kinds.size() > kMostNamed ? ", ..." : "");
}

/// A folder of tables is a saved or cloned data set, whose files may be named for its splits.
InputFiles of_split(InputFiles listed, const std::string& input, const Split& split) {
  const auto is_table = [](const CorpusFile& file) { return is_named_as_table(file.path); };
  if (!fs::is_directory(input) || !std::ranges::all_of(listed.files, is_table)) return listed;
  const auto within = [&](const CorpusFile& file) { return fs::path(file.path).lexically_relative(input).string(); };
  std::vector<std::string> paths;
  std::ranges::transform(listed.files, std::back_inserter(paths), within);
  paths = choose_split(paths, split, input);
  std::erase_if(listed.files, [&](const CorpusFile& file) { return std::ranges::count(paths, within(file)) == 0; });
  listed.has_splits = true;
  return listed;
}

}  // namespace

bool is_glob(const std::string& input) {
  std::error_code missing;
  return input.find_first_of("*?[{") != std::string::npos && !fs::exists(input, missing);
}

InputFiles list_input(const std::string& input, size_t number, Included include, Edition edition) {
  const bool glob = is_glob(input);
  if (!glob) {
    std::error_code error;
    const fs::file_status status = fs::status(input, error);
    if (error) throw InputError("{}: {}; check the path", printable(input), error.message());
    const uint64_t hash = hash_bytes("", number);
    if (!fs::is_directory(status))
      return {{{input, number, source_kind(input, edition), false, false, hash, hash}}, {}};
  }
  const auto [root, patterns] = glob ? split_glob(input) : std::pair<fs::path, std::vector<PathPattern>>(input, {});
  InputFiles listed;
  std::vector<FoundFile> found = choose_files(root, patterns, include, edition, listed.skipped);
  if (found.empty()) {
    throw InputError("{}: the corpus is empty: {} source code, JSON Lines, table or pickle; {}", printable(input),
                     glob ? "the pattern matches no" : "the folder holds no", advise_on_empty(listed.skipped));
  }
  listed.files = describe_found(root, std::move(found), number, include, edition);
  return listed;
}

InputFiles list_any_input(const std::string& input, size_t number, const ReadOptions& options) {
  const TaskFormat& format = options.task_format;
  if (format.layout == Layout::kTraceTables)
    return {{list_trace_tables(input, number, format.use != Use::kPredicting)}, {}};
  if (hub::is_address(input)) return list_hub_input(input, number, options);
  const auto paths = format.is_retrieval ? list_benchmark_candidates(input) : std::vector<std::string>();
  if (!has_benchmark_layout(paths))
    return of_split(list_input(input, number, options.include, options.edition), input, options.split);
  return {
      {as_corpus_file(choose_benchmark_files(paths, options.split, input), (fs::path(input) / "").string(), number)},
      {},
      /*has_splits=*/true};
}

InputFiles list_sources(const fs::path& place, Included include) {
  if (std::error_code missing; !fs::is_directory(place, missing)) {
    if (!fs::exists(place, missing)) {
      throw InputError(
          "{} does not exist; {}", printable(place.string()),
          is_glob(place.string()) ? "give a folder, or leave the pattern unquoted for the shell" : "check the path");
    }
    if (!source_kind(place).empty()) return list_input(place.string(), 0, include);
    throw InputError("{} is not source code; give a folder of it. For rows of a data set, use `cognate predict`",
                     printable(place.string()));
  }
  FolderListing listing = walk_folder(place, {}, include, Edition::kSecond);
  if (listing.sources.empty()) {
    throw InputError("{} holds no source code; {}", printable(place.string()), advise_on_empty(listing.skipped));
  }
  return {describe_found(place, std::move(listing.sources), 0, include, Edition::kSecond), listing.skipped};
}

std::string describe_skipped(const Tally& skipped) {
  std::vector<std::string> parts;
  for (const auto& [noun, count] : skipped) {
    if (!noun.starts_with(kUnknownKind)) parts.push_back(counted(count, noun));
  }
  if (std::string unknown = describe_unknown(skipped); !unknown.empty()) parts.push_back(std::move(unknown));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string advise_on_empty(const Tally& skipped) {
  if (skipped.empty()) return "check the path";
  const bool was_read = skipped.contains("functionless file") || skipped.contains("undocumented function");
  std::string advice =
      fmt::format("skipped {}; {}", describe_skipped(skipped), was_read ? "give other code" : "check the path");
  for (const auto& entry : skipped) {
    if (!entry.first.starts_with(kUnknownKind)) continue;
    const std::string_view remedy = remedy_for_extension(std::string_view(entry.first).substr(kUnknownKind.size()));
    if (!remedy.empty()) return fmt::format("skipped {}; {}", describe_skipped(skipped), remedy);
  }
  if (skipped.contains("undocumented function")) advice += ", or give each row a `docstring`";
  for (const std::string_view kind : {"ignored", "minified", "vendored"}) {
    if (std::ranges::none_of(skipped, [&](const auto& entry) { return entry.first.starts_with(kind); })) continue;
    advice += fmt::format(", or use data.include_{0} or --include-{0}", kind);
  }
  return advice;
}

uint64_t stamp_of(const std::vector<CorpusFile>& files) {
  uint64_t stamp = 0;
  for (const CorpusFile& file : files) {
    std::vector<std::string> paths = file.companions;
    paths.push_back(file.path);
    for (const std::string& path : paths) {
      struct stat status{};
      if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return 0;
      // The change time moves with every write, and no tool can set it back.
      stamp = hash_bytes(
          fmt::format("{} {} {} {} {} {} {}.{}", path, file.name_hash, file.repository_hash, file.skip_if_minified,
                      status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec),
          stamp);
    }
  }
  return stamp;
}

}  // namespace cognate::data
