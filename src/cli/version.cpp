#include "cli/version.h"

#include <ATen/Context.h>
#include <ATen/Version.h>
#include <spdlog/fmt/fmt.h>
#include <torch/version.h>

#include "base/version.h"
#include "distributed/backend.h"
#include "kernels/device.h"
#include "kernels/matmul.h"

namespace cognate::cli {

std::string describe_build() {
  return fmt::format(
      "cognate {}\nLibTorch     {}\nCUDA         {}\nGPUs         {}\nCPU          {}, products by {}\nCollectives  {}",
      version(), TORCH_VERSION, kernels::describe_cuda(), kernels::gpu_count(), at::get_cpu_capability(),
      !kernels::prefers_blas() ? "Cognate's loops"
      : at::Context::hasMKL()  ? "MKL"
                               : "BLAS",
      distributed::describe_backends());
}

}  // namespace cognate::cli
