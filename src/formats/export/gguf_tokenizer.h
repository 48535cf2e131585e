#pragma once

#include "base/json.h"
#include "models/model.h"

namespace cognate::formats {

/// The `tokenizer.ggml` keys. A tokenizer that llama.cpp does not have is an InputError.
Json describe_tokenizer_for_gguf(const models::Description& description);

}  // namespace cognate::formats
