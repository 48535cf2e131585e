#pragma once

// How a function and its file are called in what is written for others to read.

#include <unordered_map>

#include "base/files.h"
#include "cognate/search.h"

namespace cognate::clones {

inline const std::string& full_name(const Location& function) {
  return function.qualified_name.empty() ? function.name : function.qualified_name;
}

/// Gives paths from one folder, whatever the working folder is.
class RelativePaths {
 public:
  explicit RelativePaths(const fs::path& folder) : folder_(fs::weakly_canonical(folder)) {}

  const fs::path& folder() const { return folder_; }

  const std::string& of(const std::string& file) {
    std::string& relative = known_[file];
    if (relative.empty()) relative = fs::weakly_canonical(fs::absolute(file)).lexically_relative(folder_).string();
    return relative;
  }

 private:
  fs::path folder_;
  std::unordered_map<std::string, std::string> known_;
};

}  // namespace cognate::clones
