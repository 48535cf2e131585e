#pragma once

// The arguments that several commands share.

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "data/discover/file_uses.h"
#include "formats/stored_model.h"
#include "infer/embed.h"

namespace cognate::cli {

struct ModelArguments {
  std::string path;
  std::string tokenizer;
  std::string encoder;
  std::string types;

  void declare(CLI::App& command);
  void declare_types(CLI::App& command);

  formats::StoredModel open() const;
  /// With the model and the files that go with it as read.
  data::FileUses uses(const formats::StoredModel& stored) const;
};

struct InputArguments {
  std::vector<std::string> paths;
  data::Included include;
  std::vector<std::string> columns;  // each ROLE=KEY
  std::string split;
  bool is_for_training = false;  // which decides the split if none is given

  void declare(CLI::App& command, const char* name = "INPUT");
  /// The flags alone.
  void declare_included(CLI::App& command);
  /// --column and --split.
  void declare_rows(CLI::App& command);
  /// Reads the paths with these options, and what the flags add.
  data::CorpusReader open(data::ReadOptions options) const;
};

/// It is required, unless the caller says otherwise.
CLI::Option* declare_output(CLI::App& command, std::string& output, const char* help);
void declare_settings(CLI::App& command, std::vector<std::string>& settings);
void declare_device(CLI::App& command, std::string& device);
void declare_compute(CLI::App& command, infer::DeviceChoice& compute);
void declare_pooling(CLI::App& command, std::string& pooling, const char* help = "Instead of the model's own pooling");

}  // namespace cognate::cli
