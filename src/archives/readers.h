#pragma once

#include "archives/tensor_file.h"

namespace cognate::archives {

using SharedFile = std::shared_ptr<const File>;

TensorFile read_safetensors(const SharedFile& file);
TensorFile read_torch_zip(const SharedFile& file);
TensorFile read_torch_legacy(const SharedFile& file);
TensorFile read_onnx(const SharedFile& file);

/// Throws an InputError that says the file is damaged.
[[noreturn]] void refuse(const File& file, std::string_view reason);

/// Refuses a range that is not within the file before it takes any memory.
std::string read_range(const File& file, uint64_t offset, uint64_t size);

/// A little-endian number of `size` bytes; any that are beyond `bytes` count as 0.
uint64_t number_at(std::string_view bytes, size_t offset, size_t size);

}  // namespace cognate::archives
