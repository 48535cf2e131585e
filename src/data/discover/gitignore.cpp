#include "data/discover/gitignore.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/files.h"
#include "data/discover/path_pattern.h"

namespace cognate::data {

struct IgnoreRule {
  PathPattern pattern;
  bool negated;
  bool folders_only;
  bool anchored;  // else it matches a name at any depth
};

namespace {

constexpr uint64_t kMaxRuleFileBytes = 4 << 20;

std::optional<IgnoreRule> parse_rule(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.starts_with('#')) return std::nullopt;
  size_t kept = 0;  // spaces at the end count only if escaped
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == ' ') continue;
    if (line[at] == '\\') ++at;
    kept = at + 1;
  }
  line = line.substr(0, kept);
  const bool negated = line.starts_with('!');
  if (negated) line.remove_prefix(1);
  const bool folders_only = line.ends_with('/');
  if (folders_only) line.remove_suffix(1);
  const bool anchored = line.find('/') != std::string_view::npos;
  if (line.starts_with('/')) line.remove_prefix(1);
  if (line.empty()) return std::nullopt;
  return IgnoreRule{PathPattern(line), negated, folders_only, anchored};
}

}  // namespace

struct IgnoreRules::RuleFile {
  size_t depth;  // of its folder
  std::vector<IgnoreRule> rules;
};

bool is_repository(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / ".git", unreadable);
}

IgnoreRules IgnoreRules::of(const fs::path& folder) {
  std::vector<fs::path> way{fs::canonical(folder)};
  while (!is_repository(way.back()) && way.back().has_relative_path()) way.push_back(way.back().parent_path());
  if (!is_repository(way.back())) return IgnoreRules().inside(folder);
  IgnoreRules rules;
  for (auto step = way.rbegin(); step != way.rend(); ++step) {
    if (rules.ignores(step->filename().string(), true)) return IgnoreRules().inside(folder);
    rules = rules.inside(*step);
  }
  return rules;
}

IgnoreRules IgnoreRules::inside(const fs::path& folder) const {
  IgnoreRules rules;
  if (is_repository(folder)) {
    rules.load(folder / ".git" / "info" / "exclude");
  } else {
    rules = *this;
    rules.names_.push_back(folder.filename().string());
  }
  rules.load(folder / ".gitignore");
  return rules;
}

void IgnoreRules::load(const fs::path& file) {
  if (std::error_code missing; !fs::is_regular_file(fs::symlink_status(file, missing))) return;
  const std::string bytes = read_file(file, kMaxRuleFileBytes);
  RuleFile loaded{names_.size(), {}};
  for (size_t start = bytes.starts_with("\xef\xbb\xbf") ? 3 : 0; start < bytes.size();) {
    const size_t end = std::min(bytes.find('\n', start), bytes.size());
    if (auto rule = parse_rule(std::string_view(bytes).substr(start, end - start))) {
      loaded.rules.push_back(std::move(*rule));
    }
    start = end + 1;
  }
  files_.push_back(std::make_shared<const RuleFile>(std::move(loaded)));
}

bool IgnoreRules::ignores(const std::string& name, bool is_folder) const {
  if (files_.empty()) return false;
  std::vector<std::string> names = names_;
  names.push_back(name);
  for (auto file = files_.rbegin(); file != files_.rend(); ++file) {
    const auto within = std::span(names).subspan((*file)->depth);
    for (auto rule = (*file)->rules.rbegin(); rule != (*file)->rules.rend(); ++rule) {
      if (rule->folders_only && !is_folder) continue;
      if (rule->pattern.match(rule->anchored ? within : within.last(1)).whole) return !rule->negated;
    }
  }
  return false;
}

}  // namespace cognate::data
