#pragma once

#include <filesystem>

#include "data/discover/path_pattern.h"

namespace cognate::data {

/// The patterns of `--exclude`. One without a slash matches a file's or a folder's name at any depth. Any other matches
/// a path from the source folder or from the working folder, or an absolute one.
class Exclusions {
 public:
  explicit Exclusions(const std::vector<std::string>& patterns);

  /// `within` is the file's path from `source`, and is empty if that is the file itself.
  bool exclude(const std::filesystem::path& source, const std::string& within);
  /// Of each pattern that has matched nothing, which may be mistyped.
  void warn_of_idle() const;

 private:
  struct Rule {
    std::string given;
    std::vector<PathPattern> patterns;
    bool is_name;
    bool has_matched = false;
  };

  std::vector<Rule> rules_;
};

}  // namespace cognate::data
