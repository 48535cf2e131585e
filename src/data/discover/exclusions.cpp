#include "data/discover/exclusions.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace cognate::data {
namespace {

/// Whether it matches the path, or a folder that the path leads through.
bool covers(const PathPattern& pattern, const fs::path& path) {
  std::vector<std::string> names;
  return std::ranges::any_of(path.relative_path(), [&](const fs::path& name) {
    names.push_back(name.string());
    return pattern.match(names).whole;
  });
}

}  // namespace

Exclusions::Exclusions(const std::vector<std::string>& patterns) {
  for (const std::string& given : patterns) {
    if (is_blank(given)) throw InputError("--exclude is empty; give a pattern such as 'tests/**'");
    std::string_view pattern = given;
    if (pattern.ends_with('/')) pattern.remove_suffix(1);
    Rule& rule = rules_.emplace_back(given, std::vector<PathPattern>(), pattern.find('/') == std::string_view::npos);
    for (const std::string& one : expand_braces(fs::path(pattern).lexically_normal().relative_path().string()))
      rule.patterns.emplace_back(rule.is_name ? "**/" + one : one);
  }
}

bool Exclusions::exclude(const fs::path& source, const std::string& within) {
  if (rules_.empty()) return false;
  const fs::path whole = fs::absolute(within.empty() ? source : source / within).lexically_normal();
  const fs::path near = whole.lexically_relative(fs::current_path());
  const fs::path inner = within.empty() ? whole.filename() : fs::path(within);
  const bool is_below_here = !near.empty() && *near.begin() != "..";
  bool excluded = false;
  for (Rule& rule : rules_) {
    const bool matches = std::ranges::any_of(rule.patterns, [&](const PathPattern& pattern) {
      if (rule.is_name) return covers(pattern, within.empty() && is_below_here ? near : inner);
      return covers(pattern, inner) || covers(pattern, near) || (rule.given[0] == '/' && covers(pattern, whole));
    });
    rule.has_matched |= matches;
    excluded |= matches;
  }
  return excluded;
}

void Exclusions::warn_of_idle() const {
  for (const Rule& rule : rules_) {
    if (!rule.has_matched) spdlog::warn("--exclude {} matches no source file", printable(rule.given));
  }
}

}  // namespace cognate::data
