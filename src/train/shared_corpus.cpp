#include "train/shared_corpus.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "base/scratch_folder.h"

namespace cognate::train {

std::unique_ptr<data::RecordStore> open_shared_corpus(const data::DataOptions& options,
                                                      const std::optional<fs::path>& cache,
                                                      const distributed::Group& group) {
  data::CorpusReader reader = options.read_training_corpus(cache.value_or(""));
  const std::string own = fmt::format("{} {}", distributed::Group::host_name(), group.size() > 1 ? reader.stamp() : 0);
  const std::vector<std::string> all = group.gather(own);
  const int64_t copier = std::ranges::find(all, own) - all.begin();

  std::optional<ScratchFolder> scratch;
  std::unique_ptr<data::RecordStore> store;
  const auto start_copy = [&] {
    const fs::path folder = cache ? *cache : scratch.emplace().path();
    store = std::make_unique<data::RecordStore>(std::move(reader), folder);
    return fs::absolute(folder).string();
  };
  const fs::path copy = group.gather(copier == group.rank() ? start_copy() : "")[copier];
  if (!store && fs::exists(copy)) store = std::make_unique<data::RecordStore>(copy);
  if (!store) start_copy();  // in a container of its own
  group.barrier();           // every rank has the files open, so the temporary folder may go
  return store;
}

}  // namespace cognate::train
