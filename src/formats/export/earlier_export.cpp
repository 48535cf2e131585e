#include "formats/export/earlier_export.h"

#include <fcntl.h>

#include <algorithm>

#include "archives/gguf.h"
#include "archives/onnx.h"
#include "archives/torch_writer.h"
#include "base/hash.h"
#include "formats/model_folder.h"

namespace cognate::formats {
namespace {

constexpr const char* kFilesKey = "cognate_files";
constexpr const char* kListingFile = "config.json";

/// Transformers would take a folder of PEFT's with a config.json for a whole model.
const char* listing_file(const fs::path& folder) {
  return fs::exists(folder / kAdapterConfigFile) ? "cognate.json" : kListingFile;
}

/// That of config.json is of all but the list in it.
std::string checksum_of(const fs::path& folder, const std::string& name) {
  if (name != listing_file(folder)) return to_hex(hash_file(folder / name));
  return with_json_file(folder / name, [](Json config) {
    config.erase(kFilesKey);
    return to_hex(hash_bytes(to_text(config)));
  });
}

bool is_unchanged_file(const fs::path& path) try {
  const File file(path, O_RDONLY);
  if (archives::GgufWriter::wrote(file)) return true;
  if (!archives::read_tensor_file(path).note(kListingFile)) return false;
  std::string mark(2, '\0');
  file.read_at(0, mark.data(), mark.size());
  return mark == "PK" ? archives::TorchWriter::wrote(file) : archives::OnnxGraph::wrote(file);
} catch (const InputError&) {
  return false;
}

/// For an export that lists no files: those that its format always had, with null for their checksums.
Json infer_files(const fs::path& folder, const Json& config) {
  const bool hugging_face = config.contains(kOurKey);
  // transformers adds its version when it saves a model, which is then no longer ours to replace.
  if (config.contains("transformers_version") || !(hugging_face || is_model_folder(folder))) return Json::object();
  const Json& ours = hugging_face ? config[kOurKey] : config;
  const bool sentencepiece = ours.at("tokenizer").value("kind", "sentencepiece") == "sentencepiece";
  std::vector<std::string> names{kListingFile, sentencepiece ? "tokenizer.model" : "tokenizer.json"};
  if (hugging_face) {
    names.insert(names.end(), {"model.safetensors", "tokenizer.json", "tokenizer_config.json", "modules.json",
                               "sentence_bert_config.json", "1_Pooling/config.json",
                               config.contains("auto_map") ? "modeling_cognate.py" : kProjectionFile});
  } else if (fs::exists(folder / "model.safetensors")) {
    names.emplace_back("model.safetensors");
    for (const char* module : {"text_encoder", "link_head", "type_head", "decoder"}) {
      if (ours.contains("task")) names.push_back(weights_file(module));
    }
  } else {
    names.emplace_back("tokenizer.json");
    const char* whole = fs::exists(folder / "model.pth") ? "model.pth" : "model.onnx";
    if (is_unchanged_file(folder / whole)) names.emplace_back(whole);
  }
  Json files;
  for (const std::string& name : names) files[name] = nullptr;
  return files;
}

/// By name, the checksum of each file that an export to `folder` made.
std::map<std::string, Json> exported_files(const fs::path& folder) try {
  if (!fs::is_regular_file(folder / listing_file(folder))) return {};
  return with_json_file(folder / listing_file(folder), [&](const Json& config) {
    return (config.contains(kFilesKey) ? config[kFilesKey] : infer_files(folder, config))
        .get<std::map<std::string, Json>>();
  });
} catch (const InputError&) {
  return {};
}

/// Why `folder` may not be replaced; empty if it may.
std::string find_users_file(const fs::path& folder) {
  const std::map<std::string, Json> ours = exported_files(folder);
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().lexically_relative(folder).string();
    const auto is_inside = [&](const auto& file) { return file.first.starts_with(name + "/"); };
    const bool listed = entry.is_directory() ? std::ranges::any_of(ours, is_inside) : ours.contains(name);
    if (!listed || entry.is_symlink() || entry.is_other()) {
      return fmt::format("holds {}, which is no part of an earlier export", printable(name));
    }
    if (entry.is_directory() || ours.at(name).is_null() || ours.at(name) == checksum_of(folder, name)) continue;
    return fmt::format("holds {}, which has changed since it was exported", printable(name));
  }
  return "";
}

std::string find_obstacle(const fs::path& target, bool one_file) {
  if (fs::is_symlink(target)) return "is a link that leads nowhere";
  if (!fs::exists(target)) return "";
  if (fs::is_other(target)) return "is a device or a pipe";
  if (one_file == fs::is_directory(target)) return one_file ? "is a folder" : "is a file, and this export is a folder";
  if (!one_file) return find_users_file(target);
  return fs::is_empty(target) || is_unchanged_file(target) ? "" : "exists, and is no export as Cognate wrote it";
}

}  // namespace

void list_files_in_config(const fs::path& folder) {
  if (!fs::exists(folder / listing_file(folder))) write_new_file(folder / listing_file(folder), "{}");
  std::map<std::string, std::string> checksums;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().lexically_relative(folder).string();
    if (entry.is_regular_file()) checksums[name] = checksum_of(folder, name);
  }
  write_file_atomically(folder / listing_file(folder), with_json_file(folder / listing_file(folder), [&](Json config) {
                          config[kFilesKey] = checksums;
                          return to_text(config);
                        }));
}

fs::path replaceable_target(const fs::path& path, bool one_file) {
  std::string obstacle;
  fs::path target;
  try {
    target = fs::weakly_canonical(fs::absolute(path));
    // Once more, since a link may have been hidden behind "missing/..".
    target = fs::weakly_canonical(target.has_filename() ? target : target.parent_path());
    obstacle = find_obstacle(target, one_file);
  } catch (const fs::filesystem_error& error) {
    obstacle = fmt::format("cannot be examined ({})", error.code().message());
  }
  if (obstacle.empty()) return target;
  throw InputError("{} {}; choose another path, or move that away", printable(path.string()), obstacle);
}

}  // namespace cognate::formats
