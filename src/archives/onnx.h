#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "archives/tensor_file.h"

namespace cognate::archives {

/// Builds an ONNX model of operator set 17. Values are known by their names.
class OnnxGraph {
 public:
  using Name = std::string;
  using Names = std::vector<Name>;
  using Attributes = std::map<std::string, std::variant<int64_t, float, std::string, std::vector<int64_t>>>;
  /// Each is a size, or the name of one that varies.
  using Dimensions = std::vector<std::variant<int64_t, std::string>>;

  /// After a matrix's name, these are the names of its transpose, and of the step of each of its rows if it is in int8.
  /// `read_tensor_file` gives the matrix under its own name.
  static constexpr const char* kTransposed = ".T";
  static constexpr const char* kSteps = ".steps";

  Name input(const Name& name, const ElementType& type, const Dimensions& dimensions);
  void output(const Name& name, const Name& value, const ElementType& type, const Dimensions& dimensions);
  /// `data` must outlive the graph.
  Name weight(const Name& name, const ElementType& type, std::span<const int64_t> shape, std::string_view data);

  // Constants.
  Name byte(uint8_t value);
  Name integer(int64_t value);
  Name integers(const std::vector<int64_t>& values);
  Name real(float value);
  Name reals(std::span<const float> values);

  /// Applies an operator, and gives its first output.
  Name operator()(std::string_view op, const Names& inputs, const Attributes& attributes = {});
  Names apply(std::string_view op, const Names& inputs, const Attributes& attributes, size_t outputs);

  /// A model of over 2 GiB, the most that the format holds, is an InputError.
  void write(const fs::path& path, const std::map<std::string, std::string>& metadata) const;
  /// False once another program has saved the ONNX `file` again.
  static bool wrote(const File& file);

 private:
  Name constant(const ElementType& type, const std::vector<int64_t>& shape, std::string_view data);
  void add_node(std::string_view op, const Names& inputs, const Names& outputs, const std::string& attributes);

  std::string fields_;                                             // of the graph, all but its weights
  std::vector<std::pair<std::string, std::string_view>> weights_;  // what goes before the data, and the data
  int64_t values_ = 0;
};

}  // namespace cognate::archives
