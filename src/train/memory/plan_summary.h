#pragma once

#include "formats/json_file.h"
#include "train/config/config.h"

namespace cognate::train {

/// What `cognate plan` prints: the memory plan that a run would make, and its length. Sizes have names that end in
/// "_bytes". It reads the corpus through, and leaves nothing behind.
formats::Json summarize_plan(Config config);

}  // namespace cognate::train
