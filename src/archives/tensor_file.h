#pragma once

// Where the tensors in a file are. The readers trust no size or offset, and run nothing from the file.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace cognate::archives {

/// A type of element, and what each format calls it.
struct ElementType {
  std::string_view name;  // as in safetensors
  std::string_view torch_storage;
  uint64_t onnx;
  uint64_t bytes;
};

std::span<const ElementType> element_types();
/// Null if there is none.
const ElementType* element_type(std::string_view name);

struct StoredTensor {
  std::shared_ptr<const File> file;
  const ElementType* type = nullptr;  // null for one that cannot be read, such as a complex or 8-bit float
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;                     // in elements
  uint64_t offset = 0;                              // of the first element, in the file
  uint64_t extent = 0;                              // bytes from there to the end of the last element
  uint32_t checksum = 0;                            // the CRC-32 of those bytes, if the file has one
  std::shared_ptr<const StoredTensor> row_steps{};  // of a matrix in int8: what to multiply each row by

  /// Fills `extent` bytes.
  void read(void* into) const;
  /// Sets `extent`, and dense `strides` if there are none. False unless all elements lie within `room` bytes.
  bool fit_into(uint64_t room);
};

using StoredTensors = std::map<std::string, StoredTensor>;

/// In a PyTorch file, a name is the path through nested dicts and lists: "model_state_dict/norm.bias".
struct TensorFile {
  StoredTensors tensors;
  std::vector<std::string> order;            // of the tensors, as stored
  std::map<std::string, std::string> notes;  // text and numbers, and the metadata of the other formats

  void add(const std::string& name, StoredTensor tensor);
  std::optional<std::string> note(const std::string& name) const;
};

/// A safetensors, PyTorch or ONNX file, told apart by its first bytes. Anything else is an InputError.
TensorFile read_tensor_file(const fs::path& path);

}  // namespace cognate::archives
