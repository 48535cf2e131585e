#include "formats/checkpoint.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <ranges>

#include "base/hash.h"
#include "formats/json_file.h"
#include "formats/safetensors.h"

namespace cognate::formats {
namespace {

constexpr std::string_view kCheckpointFormat = "cognate-checkpoint";
constexpr int kCheckpointVersion = 1;
constexpr const char* kManifest = "manifest.json";
constexpr std::string_view kPrefix = "step-";

/// Empty for a whole checkpoint. One in a newer format is not damaged, and throws.
std::string find_damage(const fs::path& checkpoint) {
  const fs::path path = checkpoint / kManifest;
  Json manifest;
  try {
    manifest = with_json_file(path, [](const Json& document) {
      return Json{{"format", document.at("format").get<std::string>()},
                  {"format_version", document.at("format_version").get<int64_t>()},
                  {"xxh3", document.value("xxh3", Json())}};
    });
  } catch (const InputError&) {
    return "its manifest.json is missing or unreadable";
  }
  check_format(manifest, kCheckpointFormat, kCheckpointVersion, path);
  if (!manifest["xxh3"].is_object()) return "its manifest.json lists no files";
  for (const auto& [name, checksum] : manifest["xxh3"].items()) {
    const fs::path file = checkpoint / fs::path(name).filename();
    if (!fs::is_regular_file(file)) return printable(name) + " is missing";
    if (checksum != to_hex(hash_file(file))) return printable(name) + " does not match its checksum";
  }
  return "";
}

}  // namespace

fs::path checkpoints_folder(const fs::path& run) { return run / "checkpoints"; }

fs::path checkpoint_folder(const fs::path& run, int64_t step) {
  return checkpoints_folder(run) / fmt::format("{}{:08}", kPrefix, step);
}

std::vector<fs::path> list_checkpoints(const fs::path& run) {
  std::vector<fs::path> found;
  if (!fs::is_directory(checkpoints_folder(run))) return found;
  for (const auto& entry : fs::directory_iterator(checkpoints_folder(run))) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(kPrefix) && name.find_first_not_of("0123456789", kPrefix.size()) == std::string::npos) {
      found.push_back(entry.path());
    }
  }
  std::ranges::sort(found, {}, [](const fs::path& path) { return std::pair(path.native().size(), path.native()); });
  return found;
}

bool is_checkpoint(const fs::path& folder) { return fs::exists(folder / kManifest); }

fs::path write_checkpoint(const fs::path& run, int64_t step, const TensorFiles& tensors,
                          const std::function<void(const fs::path&)>& add_others,
                          const std::function<void()>& when_read) {
  fs::path target = checkpoint_folder(run, step);
  Staged staged(target);
  make_folder(staged.path());
  add_others(staged.path());
  std::map<std::string, std::string> checksums;
  for (const auto& entry : fs::directory_iterator(staged.path())) {
    checksums[entry.path().filename().string()] = to_hex(hash_file(entry.path()));
  }
  for (const auto& [name, named] : tensors) checksums[name] = to_hex(write_safetensors(staged.path() / name, named));
  when_read();
  Json manifest = format_header(kCheckpointFormat, kCheckpointVersion);
  manifest["step"] = step;
  manifest["xxh3"] = checksums;
  write_new_file(staged.path() / kManifest, to_text(manifest));
  staged.commit();
  return target;
}

int64_t checkpoint_step(const fs::path& checkpoint) {
  return with_json_file(checkpoint / kManifest,
                        [](const Json& manifest) { return manifest.at("step").get<int64_t>(); });
}

void verify_checkpoint(const fs::path& checkpoint) {
  if (const std::string damage = find_damage(checkpoint); !damage.empty()) {
    throw InputError("{} is damaged: {}; use another checkpoint, or restore it from a copy",
                     printable(checkpoint.string()), damage);
  }
}

std::optional<fs::path> newest_checkpoint(const fs::path& run) {
  const std::vector<fs::path> all = list_checkpoints(run);
  for (const fs::path& checkpoint : std::views::reverse(all)) {
    const std::string damage = find_damage(checkpoint);
    if (damage.empty()) return checkpoint;
    spdlog::warn("{} is damaged, and is passed over: {}", printable(checkpoint.string()), damage);
  }
  if (all.empty()) return std::nullopt;
  throw InputError("{}: every checkpoint is damaged; restore one from a copy, or move them away to start from step 0",
                   printable(checkpoints_folder(run).string()));
}

}  // namespace cognate::formats
