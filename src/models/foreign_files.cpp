#include "models/foreign_files.h"

namespace cognate::models {

std::string renamed(std::string name, const Renames& renames) {
  name.insert(0, ".");
  for (const auto& [from, to] : renames) {
    if (const size_t at = name.find("." + from); at != std::string::npos) name.replace(at + 1, from.size(), to);
  }
  return name.substr(1);
}

}  // namespace cognate::models
