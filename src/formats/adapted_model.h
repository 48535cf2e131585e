#pragma once

// A checkpoint of a run with LoRA holds the adapters, and says where the weights under them are.

#include "formats/stored_model.h"

namespace cognate::formats {

/// How the names of the base's tensors start in `StoredModel::contents`.
constexpr std::string_view kBaseTensors = "base/";

/// For a model that is to get adapters. It reads all of the encoder's weights.
models::BaseModel describe_base(const StoredModel& base);

/// The key `lora` of config.json.
Json describe_adapters(const models::Description& description);
void read_adapters_key(const Json& keys, StoredModel& stored);

/// Gives each encoder of `stored` the tensors of `base`, which must be those that it was trained on.
void put_base_under(StoredModel& stored, const StoredModel& base);

}  // namespace cognate::formats
