#pragma once

// Cognate's own description of a model, and the folder that is an export and the model's part of a checkpoint:
// config.json, the tokenizer, and a safetensors file for each module.

#include <map>
#include <string>

#include "base/config/options_json.h"
#include "formats/json_file.h"
#include "formats/stored_model.h"

namespace cognate::formats {

constexpr int kModelVersion = 1;
/// Of an ONNX file, in which a matrix may be transposed or in int8.
constexpr int kOnnxVersion = 2;
/// Beside a stock BERT, which has no place for the projection head.
constexpr const char* kProjectionFile = "projection.safetensors";
/// Marks a folder of PEFT's.
constexpr const char* kAdapterConfigFile = "adapter_config.json";
/// The key under which a config.json of Hugging Face's holds ours.
constexpr const char* kOurKey = "cognate";

inline Json describe(const models::ModelOptions& options) { return options_to_json(options); }
/// What config.json holds.
Json describe(const models::Description& description);
/// From what `describe` gave.
models::Inherited read_inherited(const Json& config);

/// The modules that a model folder may hold.
std::vector<std::string> possible_modules(const fs::path& folder);
std::string weights_file(const std::string& module);

/// Into a folder that exists.
void write_description(const models::Description& description, const fs::path& folder);

/// Whether its config.json describes a model that only Cognate knows how to read.
bool is_model_folder(const fs::path& folder);
/// It does not open the base under any adapters.
StoredModel open_model_folder(const fs::path& folder);
[[noreturn]] void refuse_lost_tokenizer(const std::string& folder);
/// Fills each module that `model` has.
void read_weights(const fs::path& folder, const models::Model& model);

/// The description and the tokenizer as text, which a PyTorch or ONNX file carries inside it.
std::map<std::string, std::string> describe_in_notes(const models::Description& description, int version);
/// Fills in `stored` from its contents, if they have such notes.
bool import_single_file_export(StoredModel& stored);

}  // namespace cognate::formats
