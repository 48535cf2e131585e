#pragma once

#include <string>

#include "base/files.h"
#include "models/model.h"

namespace cognate::formats {

struct ExportOptions {
  std::string format = "safetensors";
  bool half = false;  // weights in fp16
  int64_t step = 0;
  bool int8 = false;  // the large matrices in int8, which only ONNX and GGUF take
};

/// Writes the encoder with its tokenizer, whole or not at all. It replaces an earlier export, and nothing else.
/// Only safetensors has room for a model's other modules.
/// Only peft takes a model whose adapters are not merged, and it takes no other.
/// A PyTorch, ONNX or GGUF export is one file if `path` has such a file's extension; all others are folders.
void export_model(const models::Model& model, const ExportOptions& options, const fs::path& path);

}  // namespace cognate::formats
