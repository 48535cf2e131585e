#pragma once

#include "data/discover/corpus_files.h"
#include "data/discover/exclusions.h"
#include "infer/chunk_embedder.h"
#include "infer/index.h"

namespace cognate::infer {

/// What a function's vectors are made of. A text is looked for among described functions, and code among bare ones.
enum class IndexedText : uint8_t { kCode, kWithDescription };

/// Keeps an index for each source folder that one model is asked about.
class Indexer {
 public:
  /// `embedder` must outlive it. A new index replaces those of the same folder and `model_name`, as when a run has
  /// trained further. An empty `store` is the user's cache.
  Indexer(const ChunkEmbedder& embedder, std::string model_name, const fs::path& store, data::Included include,
          IndexedText text);

  /// The index of each place as it is now, with paths that start as the place does. It reads the files that have
  /// changed, and embeds the functions that are new. An index that cannot be saved gets a warning. Files that
  /// are `excluded` are not read or given, and the stored index keeps what it knows of them.
  std::vector<Index> update(std::span<const std::string> places, data::Exclusions& excluded) const;

  uint64_t fingerprint() const { return fingerprint_; }
  /// The start of a path beside the indexes, for other files about these places, and perhaps about this model.
  fs::path stem_for(std::span<const std::string> places, bool with_model) const;

 private:
  fs::path path_of_index(const fs::path& root, IndexedText text) const;
  Index update(const fs::path& place, const data::InputFiles& listed, data::Exclusions& excluded) const;

  const ChunkEmbedder& embedder_;
  std::string model_name_;
  uint64_t fingerprint_;
  fs::path store_;
  data::Included include_;
  IndexedText text_;
};

}  // namespace cognate::infer
