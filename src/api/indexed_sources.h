#pragma once

// What search and clones share.

#include <string>
#include <vector>

#include "api/arguments.h"
#include "cognate/search.h"
#include "infer/indexer.h"
#include "infer/matches.h"

namespace cognate::api {

/// The model, and the functions of the folders with its vectors.
struct IndexedSources {
  /// `uses` has the caller's own files, which are checked with the model and the sources before any work.
  IndexedSources(const ModelSource& source, const formats::StoredModel& stored, const std::vector<std::string>& folders,
                 const IndexOptions& options, infer::IndexedText text, data::FileUses uses = {});

  models::Model model;
  infer::ChunkEmbedder embedder;
  infer::Indexer indexer;
  std::vector<infer::Index> indexes;
  std::vector<infer::Place> functions;
};

}  // namespace cognate::api
