#include "data/corpus_files.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"

namespace cognate::data {
namespace {

bool is_named_as_json_lines(const fs::path& path) {
  const std::string name = lower_case(path.filename().string());
  return std::ranges::any_of(std::initializer_list<std::string_view>{".jsonl", ".jsonl.gz", ".ndjson", ".json.gz"},
                             [&](std::string_view ending) { return name.ends_with(ending); });
}

std::vector<std::string> list_folder(const fs::path& folder) {
  std::vector<std::string> sources;
  std::vector<std::string> tables;
  try {
    for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::recursive_directory_iterator(); ++entry) {
      std::error_code dangling_link;
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (syntax::language_of_file(entry->path()) != nullptr && entry->is_regular_file(dangling_link)) {
        sources.push_back(entry->path().string());
      } else if (is_named_as_json_lines(entry->path()) && entry->is_regular_file(dangling_link)) {
        tables.push_back(entry->path().string());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError("{}: cannot list its files: {}; check the permissions of its folders", printable(folder.string()),
                     printable(error.what(), 400));
  }
  if (sources.empty()) sources = std::move(tables);
  if (sources.empty()) {
    throw InputError("{}: the corpus is empty: no file there ends in {}, nor in .jsonl or .jsonl.gz; check the path",
                     printable(folder.string()), list_alternatives(syntax::source_extensions()));
  }
  std::ranges::sort(sources);
  return sources;
}

}  // namespace

std::vector<CorpusFile> list_corpus_files(const std::vector<std::string>& inputs) {
  std::vector<CorpusFile> files;
  for (size_t input = 0; input < inputs.size(); ++input) {
    const std::string& root = inputs[input];
    std::error_code error;
    const fs::file_status status = fs::status(root, error);
    if (error) throw InputError("{}: {}; check the path", printable(root), error.message());
    if (!fs::is_directory(status)) {
      files.push_back({root, input, syntax::language_of_file(root), false, hash_bytes("", input)});
      continue;
    }
    for (const std::string& path : list_folder(root)) {
      const std::string_view within = std::string_view(path).substr(path.find_first_not_of('/', root.size()));
      files.push_back({path, input, syntax::language_of_file(path), true, hash_bytes(within, input)});
    }
  }
  return files;
}

uint64_t stamp_of(const std::vector<CorpusFile>& files) {
  uint64_t stamp = 0;
  for (const CorpusFile& file : files) {
    struct stat status{};
    if (::stat(file.path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return 0;
    // The change time moves with every write, and no tool can set it back.
    stamp = hash_bytes(fmt::format("{} {} {} {} {}.{}", file.path, file.name_hash, status.st_ino, status.st_size,
                                   status.st_ctim.tv_sec, status.st_ctim.tv_nsec),
                       stamp);
  }
  return stamp;
}

}  // namespace cognate::data
