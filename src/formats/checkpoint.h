#pragma once

// A run's checkpoints/step-N folders: a model folder, the rest of the training state, and a manifest of checksums.

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "base/files.h"
#include "nn/module.h"

namespace cognate::formats {

fs::path checkpoints_folder(const fs::path& run);
fs::path checkpoint_folder(const fs::path& run, int64_t step);
/// Oldest first.
std::vector<fs::path> list_checkpoints(const fs::path& run);
bool is_checkpoint(const fs::path& folder);

using TensorFiles = std::map<std::string, nn::NamedTensors>;  // by name

/// Writes `tensors` into an empty folder, and has `add_others` write the small files. Then it adds the manifest and
/// makes the checkpoint appear whole. It calls `when_read` once it is done with the tensors, before it waits for the
/// disk.
fs::path write_checkpoint(const fs::path& run, int64_t step, const TensorFiles& tensors,
                          const std::function<void(const fs::path&)>& add_others,
                          const std::function<void()>& when_read);

/// The step at which it was saved.
int64_t checkpoint_step(const fs::path& checkpoint);
/// Throws an InputError unless every file matches its checksum.
void verify_checkpoint(const fs::path& checkpoint);
/// The newest that verifies, with a warning for each damaged one after it. If all are damaged, an InputError.
std::optional<fs::path> newest_checkpoint(const fs::path& run);

}  // namespace cognate::formats
