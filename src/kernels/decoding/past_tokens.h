#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

namespace cognate::kernels {

/// Which of the last step's rows each row of the next one continues.
struct Parents {
  std::vector<int64_t> on_host;
  at::Tensor on_device;
};

/// The keys and values of the tokens that each row of a search has read, in one layer. On the CPU they are never moved:
/// a row points to those of its ancestors.
class PastTokens {
 public:
  /// projected [rows, 3 * width] holds the query, key and value of each row's next token, which then attends to all of
  /// that row's tokens.
  at::Tensor attend(const at::Tensor& projected, int64_t heads);
  void keep(const Parents& parents);

 private:
  at::Tensor attend_on_cpu(const at::Tensor& queries, const at::Tensor& fresh, int64_t heads);

  // On the CPU.
  std::vector<at::Tensor> steps_;  // each [its rows, 2 * width]
  std::vector<std::vector<const float*>> by_row_;
  // On a GPU.
  at::Tensor all_;  // [rows, tokens, 2 * width]
};

}  // namespace cognate::kernels
