#include "data/discover/folder_walk.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "data/discover/gitignore.h"
#include "data/discover/languages.h"
#include "data/discover/own_files.h"
#include "data/readers/input_stream.h"

namespace cognate::data {
namespace {

constexpr std::array<std::string_view, 13> kVendoredNames{
    "3rdparty",      "_vendor",     "bower_components", "dist-packages", "godeps", "jspm_packages", "node_modules",
    "site-packages", "third-party", "third_party",      "thirdparty",    "vendor", "vendored"};

bool has_ending(std::string_view name, std::initializer_list<std::string_view> endings) {
  const std::string lower = lower_case(name);
  return std::ranges::any_of(endings, [&](std::string_view ending) { return lower.ends_with(ending); });
}

bool is_vendored(const fs::path& folder) {
  std::error_code unreadable;
  const std::string name = lower_case(folder.filename().string());
  // Kubernetes projects have `pods` of their own; CocoaPods leaves a manifest.
  if (name == "pods") return fs::exists(folder / "Manifest.lock", unreadable);
  return std::ranges::count(kVendoredNames, name) > 0 || fs::exists(folder / "pyvenv.cfg", unreadable);
}

/// Variants do not count, since they are a corpus.
bool is_earlier_output(const fs::path& file) {
  if (!has_ending(file.native(), {".jsonl", ".ndjson"}) || ::access(file.c_str(), R_OK) != 0) return false;
  InputStream stream(file);
  return starts_places_of_rows(stream.peek()) || starts_predictions(stream.peek());
}

class Walk {
 public:
  Walk(const std::vector<PathPattern>& patterns, Included include, Edition edition)
      : patterns_(patterns), include_(include), edition_(edition) {}

  FolderListing run(const fs::path& root) {
    pending_.push_back({root,
                        {},
                        "",
                        include_.ignored ? IgnoreRules() : IgnoreRules::of(root),
                        patterns_.empty(),
                        is_repository(root) ? std::optional<size_t>(0) : std::nullopt});
    while (!pending_.empty()) {
      const Folder folder = std::move(pending_.back());
      pending_.pop_back();
      for (const fs::directory_entry& entry : fs::directory_iterator(folder.path)) visit(folder, entry);
    }
    return std::move(listing_);
  }

 private:
  struct Folder {
    fs::path path;
    std::vector<std::string> names;  // from the root
    std::string prefix;              // the same, each followed by a slash
    IgnoreRules rules;
    bool chosen;  // all of it
    std::optional<size_t> repository_length;
  };

  void visit(const Folder& folder, const fs::directory_entry& entry) {
    const std::string name = entry.path().filename().string();
    std::vector<std::string> names = folder.names;
    names.push_back(name);
    bool matched = false;
    bool leads_on = false;
    bool may_follow = false;
    for (const PathPattern& pattern : patterns_) {
      const auto [whole, below] = pattern.match(names, /*hides_dots=*/true);
      matched |= whole;
      leads_on |= below;
      may_follow |= (whole || below) && names.size() <= pattern.fixed_depth();
    }
    const bool chosen = (folder.chosen && !name.starts_with('.')) || matched;
    if (is_part_of_run(entry.path())) {
      if (chosen && name == "config.yaml") ++listing_.skipped["run folder"];
      return;
    }
    std::error_code dangling;
    if (!entry.is_directory(dangling)) {
      if (chosen) add_file(folder, entry, name, matched);
    } else if (!chosen && !leads_on) {
      return;
    } else if (entry.is_symlink() && !may_follow) {
      ++listing_.skipped["linked folder"];
    } else if (!include_.vendored && is_vendored(entry.path())) {
      ++listing_.skipped["vendored folder"];
    } else if (folder.rules.ignores(name, true)) {
      ++listing_.skipped["ignored folder"];
    } else if (::access(entry.path().c_str(), R_OK | X_OK) != 0) {
      ++listing_.skipped["unreadable folder"];
    } else if (edition_ != Edition::kFirst && is_export_with_code(entry.path())) {
      ++listing_.skipped["exported model"];
    } else {
      const std::string prefix = folder.prefix + name + '/';
      const bool starts_repository = is_repository(entry.path()) || !folder.repository_length;
      pending_.push_back({entry.path(), std::move(names), prefix,
                          include_.ignored ? IgnoreRules() : folder.rules.inside(entry.path()), chosen,
                          starts_repository ? prefix.size() : folder.repository_length});
    }
  }

  void add_file(const Folder& folder, const fs::directory_entry& entry, const std::string& name, bool matched) {
    FoundFile file{folder.prefix + name, folder.repository_length.value_or(0)};
    if (std::error_code dangling; !entry.is_regular_file(dangling)) {
      ++listing_.skipped[entry.is_symlink() ? "broken link" : "special file"];
    } else if (edition_ != Edition::kFirst && is_earlier_output(entry.path())) {
      ++listing_.skipped["earlier output"];
    } else if (is_named_as_json_lines(name) && (edition_ != Edition::kFirst || !has_ending(name, {".zst"}))) {
      listing_.json_lines.push_back(std::move(file));
    } else if (is_named_as_pickle(name)) {
      listing_.pickles.push_back(std::move(file));
    } else if (edition_ != Edition::kFirst && is_named_as_table(name)) {
      // What `map` leaves beside a saved data set.
      if (!name.starts_with("cache-") || !name.ends_with(".arrow")) listing_.tables.push_back(std::move(file));
    } else if (source_kind(name, edition_).empty()) {
      ++listing_.skipped[unknown_kind(name)];
      if (edition_ != Edition::kFirst && is_named_as_csv(name)) listing_.csv.push_back(file);
      if (matched) listing_.matched.push_back(std::move(file));
    } else if (folder.rules.ignores(name, false)) {
      ++listing_.skipped["ignored file"];
    } else {
      listing_.sources.push_back(std::move(file));
    }
  }

  const std::vector<PathPattern>& patterns_;
  Included include_;
  Edition edition_;
  std::vector<Folder> pending_;
  FolderListing listing_;
};

}  // namespace

bool is_named_as_json_lines(std::string_view name) {
  return has_ending(name, {".jsonl", ".jsonl.gz", ".ndjson", ".json.gz", ".jsonl.zst", ".json.zst"});
}

bool is_named_as_table(std::string_view name) { return has_ending(name, {".parquet", ".arrow", ".feather"}); }

bool is_named_as_csv(std::string_view name) {
  return has_ending(name, {".csv", ".csv.gz", ".csv.zst", ".tsv", ".tsv.gz", ".tsv.zst"});
}

bool is_named_as_rows(std::string_view name) {
  return is_named_as_json_lines(name) || is_named_as_table(name) || is_named_as_csv(name);
}

std::string unknown_kind(const fs::path& file) {
  return std::string(kUnknownKind) + lower_case(file.extension().string());
}

bool is_named_as_pickle(std::string_view name) {
  return has_ending(name, {".pickle", ".pickle.gz", ".pkl", ".pkl.gz"});
}

FolderListing walk_folder(const fs::path& root, const std::vector<PathPattern>& patterns, Included include,
                          Edition edition) {
  try {
    return Walk(patterns, include, edition).run(root);
  } catch (const fs::filesystem_error& error) {
    throw InputError("{}: cannot list its files: {}; check the permissions of its folders", printable(root.string()),
                     printable(error.what(), 400));
  }
}

}  // namespace cognate::data
