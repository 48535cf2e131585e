#pragma once

// The arguments that several commands share.

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "api/arguments.h"
#include "cognate/evaluate.h"
#include "cognate/search.h"

namespace cognate::cli {

inline CLI::Range within(api::Bounds bounds) { return {bounds.least, bounds.most}; }

/// A check of a flag that names a file.
inline std::string is_not_empty(const std::string& path) { return path.empty() ? "the path is empty" : ""; }

void declare_paths(CLI::App& command, const char* name, std::vector<std::string>& paths);
void declare_included(CLI::App& command, Included& include);
/// --column and --split.
void declare_rows(CLI::App& command, std::vector<std::string>& columns, std::string& split);

struct ModelArguments : ModelSource {
  void declare(CLI::App& command);
  void declare_types(CLI::App& command);
};

struct InputArguments : api::Input {
  void declare(CLI::App& command);
};

/// What evaluate and predict share.
struct TaskArguments : EvaluateOptions {
  ModelArguments model;
  std::vector<std::string> paths;

  void declare(CLI::App& command, const char* paths_name);
};

/// What search and clones share.
void declare_index(CLI::App& command, std::vector<std::string>& sources, IndexOptions& options);

/// It is required, unless the caller says otherwise.
CLI::Option* declare_output(CLI::App& command, std::string& output, const char* help);
void declare_settings(CLI::App& command, std::vector<std::string>& settings);
void declare_device(CLI::App& command, std::string& device);
void declare_compute(CLI::App& command, DeviceChoice& compute);
void declare_pooling(CLI::App& command, std::string& pooling, const char* help = "Instead of the model's own pooling");

}  // namespace cognate::cli
