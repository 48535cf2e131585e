#pragma once

#include <span>
#include <string>
#include <string_view>

#include "archives/tensor_file.h"
#include "archives/zip.h"

namespace cognate::archives {

/// Writes nested dicts of tensors, text and numbers as torch.save does, for `torch.load(weights_only=True)`.
/// It starts inside the outermost dict.
class TorchWriter {
 public:
  explicit TorchWriter(const fs::path& path);

  void open_dict(std::string_view key);
  void close_dict();
  void add_text(std::string_view key, std::string_view text);
  void add_integer(std::string_view key, int64_t number);
  void add_real(std::string_view key, double number);
  void add_tensor(std::string_view key, const ElementType& type, std::span<const int64_t> shape, std::string_view data);
  void finish();

  /// False once PyTorch has saved the zip `file` again.
  static bool wrote(const File& file);

 private:
  ZipWriter zip_;
  std::string pickle_;
  int storages_ = 0;
};

}  // namespace cognate::archives
