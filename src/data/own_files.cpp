#include "data/own_files.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <string>

#include "base/files.h"

namespace cognate::data {
namespace {

bool holds_file(const fs::path& folder, const char* name) {
  std::error_code unreadable;
  return fs::is_regular_file(folder / name, unreadable);
}

}  // namespace

bool is_run_folder(const fs::path& folder) {
  if (!holds_file(folder, "config.yaml")) return false;
  if (holds_file(folder, ".lock")) return true;
  // A copy may lack the hidden file.
  constexpr std::string_view kResolved = "run:\n  dir: \"/";
  std::string start(kResolved.size(), '\0');
  std::ifstream(folder / "config.yaml").read(start.data(), std::ssize(start));
  return start == kResolved;
}

bool is_name_in_run(std::string_view name) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"best", "checkpoints", "config.yaml", "corpus-cache", "metrics.jsonl",
                                       "profile.json", "report.html", "samples.json"});
  return std::ranges::count(kNames, name) > 0 || name.starts_with("events.out.tfevents.");
}

bool is_checkpoint_folder(const fs::path& folder) {
  return holds_file(folder, "manifest.json") && holds_file(folder, "progress.json");
}

bool is_export_with_code(const fs::path& folder) {
  return holds_file(folder, "modeling_cognate.py") && holds_file(folder, "config.json");
}

}  // namespace cognate::data
