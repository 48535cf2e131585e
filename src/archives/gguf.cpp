#include "archives/gguf.h"

#include <fcntl.h>

namespace cognate::archives {
namespace {

enum GgufType : uint32_t { kUint32 = 4, kInt32 = 5, kFloat32 = 6, kFlag = 7, kText = 8, kList = 9, kUint64 = 10 };

constexpr uint64_t kGgufAlignment = 32;
constexpr uint64_t kGgufHeaderBytes = 24;

template <typename Number>
std::string gguf_number(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string gguf_text(std::string_view text) { return gguf_number<uint64_t>(text.size()).append(text); }

std::string gguf_value(const Json& value) {
  if (value.is_boolean()) return gguf_number(kFlag) + gguf_number(value.get<bool>());
  if (value.is_string()) return gguf_number(kText) + gguf_text(value.get<std::string>());
  if (value.is_number_integer()) return gguf_number(kUint32) + gguf_number(value.get<uint32_t>());
  if (value.is_number()) return gguf_number(kFloat32) + gguf_number(value.get<float>());
  const bool of_texts = value.empty() || value[0].is_string();
  std::string bytes = gguf_number(kList) + gguf_number(of_texts ? kText : kInt32) + gguf_number<uint64_t>(value.size());
  for (const Json& item : value)
    bytes += of_texts ? gguf_text(item.get<std::string>()) : gguf_number(item.get<int32_t>());
  return bytes;
}

/// The first key of our files.
std::string gguf_mark(uint64_t file_bytes) {
  return gguf_text("cognate.file_bytes") + gguf_number(kUint64) + gguf_number(file_bytes);
}

std::string gguf_padding(uint64_t size) {
  std::string zeros((kGgufAlignment - size % kGgufAlignment) % kGgufAlignment, '\0');
  return zeros;
}

}  // namespace

GgufWriter::GgufWriter(const Json& keys) : key_count_(keys.size()) {
  for (const auto& [key, value] : keys.items()) keys_ += gguf_text(key) + gguf_value(value);
}

void GgufWriter::add_tensor(const std::string& name, const ElementType& type, std::span<const int64_t> shape,
                            std::string_view data) {
  tensor_list_ += gguf_text(name) + gguf_number(static_cast<uint32_t>(shape.size()));
  for (size_t left = shape.size(); left > 0; --left) tensor_list_ += gguf_number(shape[left - 1]);
  tensor_list_ += gguf_number<uint32_t>(type.name == "I8" ? 8 : type.name == "F16" ? 1 : 0) + gguf_number(data_bytes_);
  data_.push_back(data);
  data_bytes_ += data.size() + gguf_padding(data.size()).size();
}

void GgufWriter::write(const fs::path& path) const {
  constexpr uint32_t kVersion = 3;
  const uint64_t listed = kGgufHeaderBytes + gguf_mark(0).size() + keys_.size() + tensor_list_.size();
  File file(path, O_WRONLY | O_CREAT | O_EXCL);
  file.write("GGUF" + gguf_number(kVersion) + gguf_number<uint64_t>(data_.size()) + gguf_number(key_count_ + 1));
  file.write(gguf_mark(listed + gguf_padding(listed).size() + data_bytes_) + keys_ + tensor_list_ +
             gguf_padding(listed));
  for (const std::string_view data : data_) {
    file.write(data);
    file.write(gguf_padding(data.size()));
  }
}

bool GgufWriter::wrote(const File& file) {
  const std::string expected = gguf_mark(file.size());
  if (file.size() < kGgufHeaderBytes + expected.size()) return false;
  std::string found(expected.size(), '\0');
  file.read_at(kGgufHeaderBytes, found.data(), found.size());
  return found == expected;
}

}  // namespace cognate::archives
