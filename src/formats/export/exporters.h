#pragma once

// The writers that `export_model` chooses among.

#include "base/files.h"
#include "models/model.h"

namespace cognate::formats {

struct Exported {
  const models::Description& description;
  const models::Encoder& encoder;
  nn::NamedTensors weights;  // the encoder's, dense, on the CPU and in the type to write
  int64_t step;
  std::map<std::string, nn::NamedTensors> heads;  // the other modules
  bool int8 = false;                              // the writer rounds the matrices, which come in fp32
};

/// Into a folder that exists.
void write_hugging_face(const Exported& model, const fs::path& folder);
void write_peft(const Exported& model, const fs::path& folder);
void write_onnx(const Exported& model, const fs::path& file);
void write_gguf(const Exported& model, const fs::path& file);

/// It warns of whatever the model's source had and the files of sentence-transformers cannot hold.
void write_sentence_folder(const Exported& model, const fs::path& folder);
void write_tokenizer_files(const models::Description& description, const fs::path& folder);
/// What transformers needs beside a tokenizer.json to pad and cut texts.
void write_tokenizer_config(const models::Description& description, const fs::path& folder);

}  // namespace cognate::formats
