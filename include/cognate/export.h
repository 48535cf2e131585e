#pragma once

#include "cognate/choices.h"
#include "cognate/error.h"

namespace cognate {

/// An empty text or a 0 keeps the model's own.
struct ExportOptions {
  std::string format = "safetensors";  // or "pytorch", "huggingface", "onnx", "gguf" or "peft"
  std::string precision = "fp32";      // or "fp16"; for onnx and gguf also "int8"
  std::string pooling;
  int64_t max_length = 0;
};

/// What `cognate export` does.
void export_model(const ModelSource& model, const std::filesystem::path& output, const ExportOptions& options = {});

}  // namespace cognate
