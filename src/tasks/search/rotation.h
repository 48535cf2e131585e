#pragma once

// Before Matryoshka training, a rotation puts first the directions along which texts and their functions agree most.
// It changes no cosine of whole vectors. A short run could not learn as good an order.

#include "tasks/spec.h"

namespace cognate::tasks {

/// With `task.rotate` and `objective.dimensions`, gives a starting model that has none a dense layer to hold it.
void add_rotation_layer(const TaskOptions& options, models::ModelOptions& model);

/// Turns that layer, by some of the corpus's first pairs.
void rotate_for_nesting(const TaskContext& context);

}  // namespace cognate::tasks
