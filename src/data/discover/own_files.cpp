#include "data/discover/own_files.h"

#include <fstream>
#include <string>

#include "base/files.h"
#include "base/json.h"
#include "syntax/language.h"

namespace cognate::data {
namespace {

bool holds_file(const fs::path& folder, const char* name) {
  std::error_code unreadable;
  return fs::is_regular_file(folder / name, unreadable);
}

/// Separated by spaces; empty unless the first line is an object as Cognate lays it out.
std::string first_keys(std::string_view start) {
  if (!start.starts_with(R"({"file":")") && !start.starts_with(R"({"index":")")) return "";
  const Json line = Json::parse(start.substr(0, start.find('\n')), nullptr, /*allow_exceptions=*/false);
  std::string keys;
  for (auto member = line.begin(); line.is_object() && member != line.end(); ++member) keys += member.key() + ' ';
  return keys;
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

bool is_part_of_run(const fs::path& path) {
  const std::string name = path.filename().string();
  const bool has_runs_name = name.starts_with("events.out.tfevents.") ||
                             syntax::is_any(name, {"checkpoints", "config.yaml", "corpus-cache", "metrics.jsonl",
                                                   "profile.json", "report.html", "samples.json"});
  return (has_runs_name || (name == "best" && is_checkpoint_folder(path))) && is_run_folder(path.parent_path());
}

bool is_checkpoint_folder(const fs::path& folder) {
  return holds_file(folder, "manifest.json") && holds_file(folder, "progress.json");
}

bool is_model_folder(const fs::path& folder) {
  const auto holds = [&](const char* name) { return holds_file(folder, name); };
  return holds("config.json") &&
         (holds("model.safetensors") || holds("model.onnx") || holds("model.pth") || holds("pytorch_model.bin"));
}

bool is_export_with_code(const fs::path& folder) {
  return holds_file(folder, "modeling_cognate.py") && holds_file(folder, "config.json");
}

bool starts_places_of_rows(std::string_view start) { return first_keys(start) == "file line name "; }

bool starts_predictions(std::string_view start) {
  return start.starts_with("issue_id,commit_id,score\n") ||
         syntax::is_any(first_keys(start),
                        {"index answers ", "index answers url ", "index file line answers ", "file line types ",
                         "file line name prediction ", "file line code prediction "});
}

}  // namespace cognate::data
