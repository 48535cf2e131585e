#pragma once

// The rules between a config's task and its other sections. Problems go to `table`, which is bound to `config`.

#include "train/config/config.h"

namespace cognate::train {

/// The command that a config is read for. `plan` takes either, by the sections given.
enum class Command : uint8_t { kPretrain, kFinetune, kEither };

/// Before a starting point is adopted: sets the kind of task, and the defaults that differ with one.
void choose_task(Config& config, Options& table, Command command);
/// Once the model is known.
void check_task(const Config& config, Options& table);
/// Tells `table` which sections this kind of run has no use for.
void exclude_unused(const Config& config, Options& table);

}  // namespace cognate::train
