#pragma once

#include "base/files.h"
#include "nn/module.h"

namespace cognate::formats {

/// Writes a new file, one tensor at a time, and gives what `hash_file` would.
uint64_t write_safetensors(const fs::path& path, const nn::NamedTensors& tensors);

/// Fills `targets` in place. The file must hold exactly these names with these shapes; floating types are converted.
void read_safetensors(const fs::path& path, const nn::NamedTensors& targets);

}  // namespace cognate::formats
