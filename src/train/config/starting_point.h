#pragma once

// What a config takes from the model that `init` or `resume_from` names.

#include "train/config/config.h"

namespace cognate::train {

/// Opens that model as `config.initial`, and takes over its architecture; or checks `data.tokenizer` if there is none.
/// Problems go to `table`, which is bound to `config`.
void adopt_starting_point(Config& config, Options& table);

}  // namespace cognate::train
