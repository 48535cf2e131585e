#include "base/process/variables.h"

#include <cstdlib>

namespace cognate {

std::string variable(std::initializer_list<const char*> names, std::string fallback) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return fallback;
}

std::string expand_home(std::string path) {
  if (path.starts_with("~/")) path.replace(0, 1, variable({"HOME"}, "~"));
  return path;
}

std::filesystem::path path_in(std::initializer_list<const char*> names, const std::filesystem::path& fallback) {
  return expand_home(variable(names, fallback.string()));
}

std::filesystem::path user_cache_folder() { return path_in({"XDG_CACHE_HOME"}, "~/.cache"); }

}  // namespace cognate
