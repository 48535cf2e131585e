#pragma once

// Models with the heads of the task that they were fine-tuned for. `formats` knows only the encoder.

#include "formats/load_model.h"
#include "tasks/spec.h"

namespace cognate::tasks {

/// formats::open_model, after which each task checks its heads, or finds them in another program's file.
formats::StoredModel open_model(const std::string& model, const formats::LoadOptions& options = {});

/// The encoder, and the heads that the description's task has. Their parameters hold no values yet.
models::Model make_model(models::Description description);
/// The same with the stored weights. Heads that cannot be used are an InputError.
models::Model load_task_model(const formats::StoredModel& stored);

/// What the model was fine-tuned for; or null.
const TaskSpec* task_of(const models::TaskShape& shape);
bool has_text_encoder(const models::TaskShape& shape);
bool reads_pairs(const models::TaskShape& shape);

/// Records that `stored` has heads for `task` that cannot be used, and why. Its encoder still loads.
void mark_heads_unusable(formats::StoredModel& stored, const std::string& task, const std::string& problem);

}  // namespace cognate::tasks
