// Linked with the command's own main, this makes `faulty`: the command with faults planted in its backward passes.
// FAULT="KIND RANK N..." strikes that rank at the end of its Nth backward passes through an encoder, counted from 1,
// when most gradients are written and some may be on their way. KIND is out-of-memory, overflow or stall.

#include <ATen/ATen.h>
#include <torch/library.h>
#include <unistd.h>

#include <sstream>

#include "distributed/placement.h"

namespace {

std::string fault_now() {
  static int passes = 0;
  ++passes;
  const char* setting = std::getenv("FAULT");
  std::istringstream words(setting == nullptr ? "" : setting);
  std::string kind;
  int rank = 0;
  words >> kind >> rank;
  for (int pass = 0; words >> pass;) {
    if (pass == passes && rank == cognate::distributed::read_placement().rank) return kind;
  }
  return "";
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the operator's signature
at::Tensor embedding_backward(const at::Tensor& grad, const at::Tensor& ids, c10::SymInt rows, c10::SymInt padding,
                              bool by_frequency, bool /*sparse*/) {
  const std::string fault = fault_now();
  TORCH_CHECK_WITH(OutOfMemoryError, fault != "out-of-memory", "CUDA out of memory");
  if (fault == "stall") sleep(3600);
  return at::embedding_dense_backward_symint(fault == "overflow" ? grad + INFINITY : grad, ids, std::move(rows),
                                             std::move(padding), by_frequency);
}

}  // namespace

TORCH_LIBRARY_IMPL(aten, AutogradCPU, library) { library.impl("embedding_backward", embedding_backward); }
TORCH_LIBRARY_IMPL(aten, AutogradCUDA, library) { library.impl("embedding_backward", embedding_backward); }
