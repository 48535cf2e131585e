#include "cli/printing/print_matches.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "clones/paths.h"

namespace cognate::cli {
namespace {

double rounded(double score) { return std::round(score * 1e6) / 1e6; }

Json describe_place(const Location& function) {
  Json entry{
      {"file", function.file}, {"line", function.line}, {"last_line", function.last_line}, {"name", function.name}};
  if (!function.qualified_name.empty()) entry["qualified_name"] = function.qualified_name;
  return entry;
}

Json describe_group(const CloneGroup& group) {
  Json entry{{"score", rounded(group.score)}};
  for (const CloneGroup::Member& member : group.functions) {
    entry["functions"].push_back(describe_place(member));
    if (member.is_new) entry["functions"].back()["new"] = *member.is_new;
  }
  for (const CloneGroup::Link& link : group.links) {
    entry["links"].push_back({{"functions", {link.one, link.other}}, {"score", rounded(link.score)}});
    if (link.overlap) entry["links"].back()["overlap"] = rounded(*link.overlap);
  }
  return entry;
}

/// A group's first few, and its new ones before all.
std::vector<CloneGroup::Member> choose_members(const CloneGroup& group) {
  constexpr size_t kMostMembers = 10;
  std::vector<CloneGroup::Member> members = group.functions;
  std::ranges::stable_partition(members, [](const auto& member) { return member.is_new == true; });
  members.resize(std::min(kMostMembers, members.size()));
  return members;
}

std::string where(const Location& function) {
  return fmt::format("{}:{}", printable(function.file, 4096), function.line);
}

}  // namespace

Json describe(std::span<const SearchResult> results) {
  Json array = Json::array();
  for (const auto& [score, function] : results) {
    array.push_back({{"score", rounded(score)}});
    array.back().update(describe_place(function));
  }
  return array;
}

Json describe(std::span<const CloneGroup> groups) {
  Json array = Json::array();
  for (const CloneGroup& group : groups) array.push_back(describe_group(group));
  return array;
}

void print_json(const Json& array) {
  fmt::print("[");
  for (size_t i = 0; i < array.size(); ++i) fmt::print("{}\n{}", i == 0 ? "" : ",", trimmed(to_text(array[i], -1)));
  fmt::print("\n]\n");
}

void print_table(std::span<const SearchResult> results) {
  std::vector<CloneGroup> alone;
  for (const auto& [score, function] : results) alone.push_back({score, {{function, 0, {}}}, {}});
  print_table(alone);
}

void print_table(std::span<const CloneGroup> groups) {
  constexpr size_t kWidestColumn = 70;
  size_t column = 0;
  for (const CloneGroup& group : groups) {
    for (const Location& function : choose_members(group)) column = std::max(column, where(function).size());
  }
  for (const CloneGroup& group : groups) {
    if (group.functions.size() > 1 && &group != groups.data()) fmt::print("\n");
    std::string score = fmt::format("{:.3f}", group.score);
    const std::vector<CloneGroup::Member> shown = choose_members(group);
    for (const CloneGroup::Member& member : shown) {
      const std::string& name = clones::full_name(member);
      fmt::print("{:>6}  {:{}}  {}({}){}\n", std::exchange(score, ""), where(member), std::min(column, kWidestColumn),
                 name.empty() ? "" : printable(name, 120) + " ", counted(member.last_line - member.line + 1, "line"),
                 member.is_new == true ? "  new" : "");
    }
    if (const size_t rest = group.functions.size() - shown.size(); rest > 0) fmt::print("{:8}and {} more\n", "", rest);
  }
}

}  // namespace cognate::cli
