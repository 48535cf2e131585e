#include "data/discover/benchmark_files.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "data/discover/folder_walk.h"

namespace cognate::data {
namespace {

/// Such as `corpus.jsonl.gz`, or `corpus/part-0.parquet`.
std::vector<std::string> files_of_part(const std::vector<std::string>& paths, std::string_view part) {
  std::vector<std::string> found;
  for (const std::string& path : paths) {
    if (path.substr(0, path.find_first_of("./")) == part) found.push_back(path);
  }
  // BEIR's own folders may hold a file and its copy in another format.
  const auto stem = [](const std::string& path) {
    const fs::path name = fs::path(path).replace_extension();
    return is_named_as_rows(name.native()) ? fs::path(name).replace_extension() : name;
  };
  found.erase(std::ranges::unique(found, {}, stem).begin(), found.end());
  return found;
}

std::vector<std::string> files_of_judgements(const std::vector<std::string>& paths) {
  const std::vector<std::string> usual = files_of_part(paths, "qrels");
  return usual.empty() ? files_of_part(paths, "data") : usual;
}

bool has_word(std::string_view path, std::string_view word) {
  const auto spaced = [](std::string_view text) {
    std::string words = " " + lower_case(text) + " ";
    std::ranges::replace_if(words, [](unsigned char letter) { return std::isalpha(letter) == 0; }, ' ');
    return words;
  };
  return spaced(path).find(spaced(word)) != std::string::npos;
}

std::vector<std::string> named_for(const std::vector<std::string>& paths, std::string_view split) {
  std::vector<std::string> found = paths;
  std::erase_if(found, [&](const std::string& path) { return !has_word(path, split); });
  return found;
}

}  // namespace

bool has_benchmark_layout(const std::vector<std::string>& paths) {
  return !files_of_part(paths, "corpus").empty() && !files_of_part(paths, "queries").empty() &&
         !files_of_judgements(paths).empty();
}

std::vector<std::string> choose_split(const std::vector<std::string>& paths, const Split& split,
                                      std::string_view name) {
  for (const std::string& wanted : split.names) {
    std::vector<std::string> found = named_for(paths, wanted);
    if (found.empty()) continue;
    spdlog::info("{}: reading the split {}", printable(name), printable(wanted));
    return found;
  }
  std::vector<std::string> others{"train", "dev", "valid", "validation", "test"};
  std::erase_if(others, [&](const std::string& other) { return named_for(paths, other).empty(); });
  if (others.empty() && !split.is_asked_for) return paths;
  throw InputError("{} has no split called {}; {}", printable(name), printable(split.names.front()),
                   others.empty() ? "its files are named for none" : "it has " + list_alternatives(others));
}

BenchmarkFiles choose_benchmark_files(const std::vector<std::string>& paths, const Split& split,
                                      std::string_view name) {
  const auto of_split = [&](const std::vector<std::string>& all) {
    for (const std::string& wanted : split.names) {
      if (std::vector<std::string> found = named_for(all, wanted); !found.empty()) return found;
    }
    return all;
  };
  return {of_split(files_of_part(paths, "corpus")), of_split(files_of_part(paths, "queries")),
          choose_split(files_of_judgements(paths), split, name)};
}

std::vector<std::string> list_benchmark_candidates(const fs::path& folder) {
  std::vector<std::string> paths;
  std::error_code unreadable;
  for (const char* part : {"", "corpus", "queries", "qrels", "data"}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / part, unreadable)) {
      const std::string name = entry.path().filename().string();
      if (!name.starts_with('.') && is_named_as_rows(name)) paths.push_back((fs::path(part) / name).string());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

CorpusFile as_corpus_file(BenchmarkFiles files, const std::string& prefix, size_t number) {
  CorpusFile file{.path = {}, .input = number, .language = {}, .name_hash = hash_bytes("", number)};
  for (std::vector<std::string>* part : {&files.corpus, &files.queries, &files.judgements}) {
    for (std::string& path : *part) file.companions.push_back(path.insert(0, prefix));
  }
  file.path = files.corpus.front();
  file.benchmark = std::move(files);
  return file;
}

}  // namespace cognate::data
