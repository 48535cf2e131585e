#include "data/discover/path_pattern.h"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace cognate::data {
namespace {

constexpr std::string_view kAnyFolders = "**";
constexpr size_t kMaxAlternatives = 1000;

/// The place of the `]` that closes the `[` at `start`, or npos.
size_t end_of_brackets(std::string_view pattern, size_t start) {
  size_t at = start + 1;
  if (at < pattern.size() && (pattern[at] == '!' || pattern[at] == '^')) ++at;
  for (const size_t first = at; at < pattern.size(); ++at) {
    if (pattern[at] == ']' && at > first) return at;
    if (pattern[at] == '\\') {
      ++at;
    } else if (pattern.substr(at, 2) == "[:") {
      const size_t end = pattern.find(']', at + 2);
      if (end != std::string_view::npos && end > at + 2 && pattern[end - 1] == ':') at = end;
    }
  }
  return std::string_view::npos;
}

}  // namespace

PathPattern::PathPattern(std::string_view pattern) : parts_(1) {
  for (size_t at = 0; at < pattern.size(); ++at) {
    const size_t last = pattern[at] == '[' ? end_of_brackets(pattern, at) : pattern[at] == '\\' ? at + 1 : at;
    if (last >= pattern.size()) {
      parts_.clear();
      return;
    }
    if (pattern[last] == '/') {
      parts_.emplace_back();
    } else {
      parts_.back() += pattern.substr(at, last + 1 - at);
    }
    at = last;
  }
  for (std::string& part : parts_) {
    if (part.size() > 2 && part.find_first_not_of('*') == std::string::npos) part = kAnyFolders;
  }
  if (parts_.back() == kAnyFolders) parts_.emplace_back("*");  // what is inside a folder, not the folder
}

PathPattern::Match PathPattern::match(std::span<const std::string> names, bool hides_dots) const {
  if (parts_.empty()) return {};
  // reached[i]: the first i parts can match the names so far. So there is no backtracking.
  std::vector<char> reached(parts_.size() + 1);
  reached[0] = 1;
  for (const std::string& name : names) {
    std::vector<char> next(reached.size());
    for (size_t i = 0; i < parts_.size(); ++i) {
      if (reached[i] == 0) continue;
      if (parts_[i] == kAnyFolders) {
        reached[i + 1] = 1;
        if (!hides_dots || !name.starts_with('.')) next[i] = 1;
      } else if (::fnmatch(parts_[i].c_str(), name.c_str(), hides_dots ? FNM_PERIOD : 0) == 0) {
        next[i + 1] = 1;
      }
    }
    reached = std::move(next);
  }
  return {reached.back() != 0, std::count(reached.begin(), reached.end() - 1, 1) > 0};
}

size_t PathPattern::fixed_depth() const { return std::ranges::find(parts_, kAnyFolders) - parts_.begin(); }

std::vector<std::string> expand_braces(const std::string& pattern) {
  std::vector<std::string> done;
  for (std::vector<std::string> pending{pattern}; !pending.empty();) {
    const std::string text = std::move(pending.back());
    pending.pop_back();
    const size_t close = text.find('}');
    const size_t open = close == std::string::npos ? close : text.rfind('{', close);
    if (open == std::string::npos) {
      done.push_back(text);
      continue;
    }
    for (size_t start = open + 1; start <= close;) {
      const size_t end = text.find_first_of(",}", start);
      pending.push_back(text.substr(0, open) + text.substr(start, end - start) + text.substr(close + 1));
      start = end + 1;
    }
    if (done.size() + pending.size() > kMaxAlternatives) {
      throw InputError("{}: its braces give over {} patterns; use `*`", printable(pattern), kMaxAlternatives);
    }
  }
  return done;
}

}  // namespace cognate::data
