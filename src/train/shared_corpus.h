#pragma once

#include <memory>
#include <optional>

#include "data/data_options.h"
#include "data/store/record_store.h"
#include "distributed/group.h"

namespace cognate::train {

/// The training corpus, which each host reads and copies once: its first rank does that, and the ranks that see the
/// same files follow the copy. It is made in `cache`, or with none in temporary files that vanish with the processes.
std::unique_ptr<data::RecordStore> open_shared_corpus(const data::DataOptions& options,
                                                      const std::optional<fs::path>& cache,
                                                      const distributed::Group& group);

}  // namespace cognate::train
