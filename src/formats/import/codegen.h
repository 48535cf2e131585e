#pragma once

#include "formats/stored_model.h"

namespace cognate::formats {

/// The `type` of a checkpoint of TransCoder or DOBF.
constexpr std::string_view kCodeGenType = "codegen";

/// Makes a module of the state dict that the file has under `key`.
void add_codegen_module(StoredModel& stored, const std::string& module, const std::string& key);

}  // namespace cognate::formats
