#pragma once

// The `task` key of a fine-tuned model's config.json.

#include "models/model_options.h"
#include "models/task_shape.h"

namespace cognate::formats {

Json describe(const models::TaskShape& shape);
/// Messages call the file `source`. The keys of the heads are checked by their task.
models::TaskShape read_task_shape(const Json& described, const models::ModelOptions& encoder,
                                  const std::string& source);

/// The modules that a model with this `task` may have.
std::vector<std::string> module_names(const Json& described, const std::string& source);

/// Throws an InputError about `task.<key>` in `source`, unless `holds`.
void require_task_key(bool holds, std::string_view key, const std::string& source);

}  // namespace cognate::formats
