#pragma once

// What several jobs take. Each field stands for the command's flag of that name, and messages call it so.

#include <cstdint>
#include <filesystem>
#include <string>

namespace cognate {

/// A model, and how to read it. A path converts to it.
struct ModelSource {
  ModelSource() = default;
  ModelSource(const char* place) : path(place) {}
  ModelSource(std::string place) : path(std::move(place)) {}
  ModelSource(const std::filesystem::path& place) : path(place.string()) {}

  std::string path;               // any MODEL of the command's
  std::string tokenizer;          // for a model that carries none
  std::string encoder = "query";  // or "key" for MoCo's other one, or "text" for TraceBERT's
  std::string types;              // for ContraCode's type model
};

struct DeviceChoice {
  std::string device = "auto";     // "cpu", "cuda", or "auto" for a GPU if there is one
  std::string precision = "fp32";  // of the encoder's products; or "fp16", "bf16" or "int8"
  int64_t dimensions = 0;          // the first ones of each vector; 0 for all
};

/// Source files that a folder or a glob gives only if asked.
struct Included {
  bool ignored = false;
  bool vendored = false;
  bool minified = false;
};

}  // namespace cognate
