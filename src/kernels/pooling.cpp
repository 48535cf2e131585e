#include "kernels/pooling.h"

#include <ATen/ATen.h>

#include <cmath>

#include "kernels/cuda/fused.h"
#include "kernels/device.h"

namespace cognate::kernels {
namespace {

template <typename Reduce>
at::Tensor pool_each(const at::Tensor& x, const std::vector<int64_t>& offsets, const Reduce& reduce) {
  std::vector<int64_t> lengths;
  for (size_t i = 1; i < offsets.size(); ++i) lengths.push_back(offsets[i] - offsets[i - 1]);
  std::vector<at::Tensor> parts = x.split_with_sizes(lengths);
  for (at::Tensor& part : parts) part = reduce(part);
  return at::stack(parts);
}

}  // namespace

at::Tensor mean_pool(const at::Tensor& x, const std::vector<int64_t>& offsets) {
  if (x.is_cpu()) return pool_each(x, offsets, [](const at::Tensor& part) { return part.mean(0); });
  return cuda::mean_rows(x, upload(at::tensor(offsets), x.device()));
}

at::Tensor max_pool(const at::Tensor& x, const std::vector<int64_t>& offsets) {
  if (x.is_cpu()) return pool_each(x, offsets, [](const at::Tensor& part) { return part.amax(0); });
  const std::optional<int64_t> tokens = x.size(0);  // or the host would wait to learn it
  const at::Tensor owners = at::repeat_interleave(upload(at::tensor(offsets).diff(), x.device()), tokens);
  return at::full({std::ssize(offsets) - 1, x.size(1)}, -INFINITY, x.options())
      .scatter_reduce(0, owners.unsqueeze(1).expand_as(x), x, "amax");
}

}  // namespace cognate::kernels
