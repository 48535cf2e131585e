#include "data/discover/hub_files.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "data/discover/benchmark_files.h"
#include "data/discover/folder_walk.h"
#include "hub/repository.h"

namespace cognate::data {
namespace {

struct DataSetAddress {
  explicit DataSetAddress(std::string_view address) {
    for (const std::string_view start : {"hf:", "//", "datasets/"}) {
      if (address.starts_with(start)) address.remove_prefix(start.size());
    }
    const size_t end = std::min(address.find('/', address.find('/') + 1), address.size());
    repository = "hf:" + std::string(address.substr(0, end));
    path = address.substr(std::min(end + 1, address.size()));
  }

  bool has_wildcards() const { return path.find_first_of("*?[{") != std::string::npos; }
  bool names_file() const { return !has_wildcards() && is_named_as_rows(path); }

  std::string repository;
  std::string path;
};

std::vector<std::string> matching(std::vector<std::string> paths, const std::string& glob) {
  const std::vector<std::string> patterns = expand_braces(glob);
  std::erase_if(paths, [&](const std::string& path) {
    std::vector<std::string> names;
    for (const fs::path& name : fs::path(path)) names.push_back(name.string());
    return std::ranges::none_of(patterns, [&](const std::string& one) { return PathPattern(one).match(names).whole; });
  });
  return paths;
}

/// Without it.
std::vector<std::string> paths_after(const std::vector<std::string>& paths, const std::string& prefix) {
  std::vector<std::string> found;
  for (const std::string& path : paths) {
    if (path.starts_with(prefix)) found.push_back(path.substr(prefix.size()));
  }
  return found;
}

/// A folder; or the start of `python-corpus/`, `python-queries/` and `python-qrels/`, as MTEB keeps a subset.
std::string prefix_of_subset(const std::vector<std::string>& paths, const std::string& subset) {
  return has_benchmark_layout(paths_after(paths, subset + "-")) ? subset + "-" : (fs::path(subset) / "").string();
}

/// Each subset of a data set has a folder, and may have other columns or the same rows again.
void require_one_subset(const std::vector<std::string>& paths, const std::string& address) {
  std::set<std::string> folders;
  for (const std::string& path : paths) folders.insert(fs::path(path).parent_path().string());
  if (folders.size() < 2) return;
  std::string example = *folders.rbegin();
  if (example.ends_with("-queries") || example.ends_with("-qrels")) example.erase(example.rfind('-'));
  throw InputError("{0} has files in {1} folders; choose one, as in {0}/{2}, or take several with a glob",
                   printable(address), folders.size(), printable(example));
}

}  // namespace

InputFiles list_hub_input(const std::string& address, size_t number, const ReadOptions& options) {
  const DataSetAddress parts(address);
  const hub::Repository repository =
      hub::Repository::of_data_set(parts.repository, parts.names_file() ? parts.path : "");
  const std::string within =
      parts.names_file() || parts.has_wildcards() ? "" : prefix_of_subset(repository.list(), parts.path);
  const auto fetch = [&](const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      if (repository.fetch(within + path)) continue;
      throw InputError("{} has no file {}, or it is not in the cache; check the name, and HF_HUB_OFFLINE",
                       printable(parts.repository), printable(within + path));
    }
  };
  std::vector<std::string> paths =
      parts.names_file() ? std::vector{parts.path} : paths_after(repository.list(), within);
  std::erase_if(paths, std::not_fn(is_named_as_rows));
  if (parts.has_wildcards()) paths = matching(paths, parts.path);
  if (paths.empty())
    throw InputError("{} holds no JSON Lines, Parquet, Arrow or CSV; check the path", printable(address));
  if (options.task_format.is_retrieval && has_benchmark_layout(paths)) {
    const BenchmarkFiles files = choose_benchmark_files(paths, options.split, address);
    for (const auto& part : {files.corpus, files.queries, files.judgements}) fetch(part);
    return {{as_corpus_file(files, (repository.folder() / within).string(), number)}, {}, /*has_splits=*/true};
  }
  InputFiles listed{{}, {}, /*has_splits=*/!parts.names_file() && !parts.has_wildcards()};
  if (listed.has_splits) require_one_subset(paths = choose_split(paths, options.split, address), address);
  fetch(paths);
  for (const std::string& path : paths) {
    const uint64_t hash = hash_bytes(path, number);
    listed.files.push_back({(repository.folder() / (within + path)).string(), number, "", true, false, hash, hash});
  }
  return listed;
}

}  // namespace cognate::data
