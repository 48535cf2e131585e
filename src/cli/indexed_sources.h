#pragma once

// What search and clones share.

#include <string>
#include <vector>

#include "cli/arguments.h"
#include "infer/indexer.h"
#include "infer/matches.h"

namespace cognate::cli {

struct IndexArguments {
  ModelArguments model;
  InputArguments input;
  infer::DeviceChoice compute;
  std::string pooling;
  std::string index;
  int64_t top = 0;
  int64_t min_lines = 1;
  bool json = false;

  void declare(CLI::App& command, const char* about_top);
};

/// The model, and the functions of the folders with its vectors.
struct IndexedSources {
  IndexedSources(const formats::StoredModel& stored, const IndexArguments& arguments, infer::IndexedText text);

  models::Model model;
  infer::ChunkEmbedder embedder;
  std::vector<infer::Index> indexes;
  std::vector<infer::Place> functions;
};

}  // namespace cognate::cli
