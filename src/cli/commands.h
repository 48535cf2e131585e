#pragma once

// What each command does once its arguments are parsed. Results go to standard output, all else to the log.

#include <cstdint>
#include <string>
#include <vector>

#include "data/read_options.h"

namespace cognate::cli {

struct Arguments {
  std::vector<std::string> command_line;  // without the program
  std::string source;                     // CONFIG, RUN_DIR or MODEL
  std::vector<std::string> inputs;
  data::Included include;
  std::vector<std::string> settings;
  std::string output;
  std::string format;
  std::string pooling;
  std::string config;
  std::string tokenizer;
  std::string encoder;
  std::string precision;
  std::string device;
  std::string rows_file;
  int64_t vocab_size = 0;
  bool skip_broken = false;
  bool json = false;
  std::string language;
  std::vector<std::string> transforms;
  int64_t variants = 2;
  int64_t preview = 1;
  int64_t seed = 0;
  bool preserving = false;
  bool whole_files = false;
  std::string task;
  std::string types;
  std::vector<std::string> known;  // --train
  int64_t adversarial = 0;
  int64_t beam = 0;
  int64_t top = 0;
  int64_t max_length = 0;
  std::string code;  // the file
  std::string text;
  std::string index;
  int64_t min_lines = 1;
  double threshold = 0.8;
};

// Each returns the exit status.
int pretrain(const Arguments& arguments);
int finetune(const Arguments& arguments);
int resume(const Arguments& arguments);
int plan(const Arguments& arguments);
int doctor(const Arguments& arguments);
int print_options(const Arguments& arguments);
int export_model(const Arguments& arguments);
int inspect(const Arguments& arguments);
int embed(const Arguments& arguments);
int evaluate(const Arguments& arguments);
int predict(const Arguments& arguments);
int score(const Arguments& arguments);
int search(const Arguments& arguments);
int clones(const Arguments& arguments);
int write_report(const Arguments& arguments);
int train_tokenizer(const Arguments& arguments);
int augment_corpus(const Arguments& arguments);

/// What `--version` prints.
std::string describe_build();

}  // namespace cognate::cli
