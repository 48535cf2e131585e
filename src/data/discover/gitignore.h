#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace cognate::data {

/// What git ignores in one folder, going by `.gitignore` files and `.git/info/exclude`. The user's global rules are
/// left out, so that a corpus is the same for everyone.
class IgnoreRules {
 public:
  /// With the rules of the folders above it in its repository, unless they ignore this folder itself.
  static IgnoreRules of(const std::filesystem::path& folder);
  /// The rules of a folder that lies directly in this one. A repository of its own starts afresh.
  IgnoreRules inside(const std::filesystem::path& folder) const;

  bool ignores(const std::string& name, bool is_folder) const;

 private:
  struct RuleFile;

  void load(const std::filesystem::path& file);

  std::vector<std::string> names_;                      // from the outermost folder down to this one
  std::vector<std::shared_ptr<const RuleFile>> files_;  // later ones take precedence
};

/// Whether the folder is the top of a git repository.
bool is_repository(const std::filesystem::path& folder);

}  // namespace cognate::data
