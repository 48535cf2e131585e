#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cognate::data {

/// Wildcards over a relative path, as in git: `*`, `?` and `[a-z]` within a name, and `**` for any number of folders.
class PathPattern {
 public:
  struct Match {
    bool whole = false;
    /// Paths under this one may match.
    bool below = false;
  };

  explicit PathPattern(std::string_view pattern);

  /// With `hides_dots`, as in a shell, no wildcard matches the dot that starts a name.
  Match match(std::span<const std::string> names, bool hides_dots = false) const;
  /// How many names come before the first `**`.
  size_t fixed_depth() const;

 private:
  std::vector<std::string> parts_;  // none if it is malformed, and matches nothing
};

/// `a.{js,py}` gives `a.js` and `a.py`. Too many is an InputError.
std::vector<std::string> expand_braces(const std::string& pattern);

}  // namespace cognate::data
