#include "kernels/decoding/past_tokens.h"

#include <ATen/ATen.h>

#include "kernels/attention.h"
#include "kernels/cpu/loops.h"
#include "kernels/tasks.h"

namespace cognate::kernels {

at::Tensor PastTokens::attend(const at::Tensor& projected, int64_t heads) {
  const int64_t width = projected.size(1) / 3;
  const at::Tensor queries = projected.slice(1, 0, width);
  const at::Tensor fresh = projected.slice(1, width);
  if (projected.is_cpu()) return attend_on_cpu(queries, fresh, heads);

  all_ = all_.defined() ? at::cat({all_, fresh.unsqueeze(1)}, 1) : fresh.unsqueeze(1);
  AttentionLayout layout{{}, {}, heads};
  for (int64_t row = 0; row <= all_.size(0); ++row) {
    layout.query_offsets.push_back(row);
    layout.key_offsets.push_back(row * all_.size(1));
  }
  const std::vector<at::Tensor> read = all_.flatten(0, 1).chunk(2, 1);
  return attention(queries, read[0], read[1], layout, {});
}

at::Tensor PastTokens::attend_on_cpu(const at::Tensor& queries, const at::Tensor& fresh, int64_t heads) {
  const int64_t width = queries.size(1);
  const float* newest = steps_.emplace_back(fresh.contiguous()).const_data_ptr<float>();
  const float* first_query = queries.const_data_ptr<float>();
  const int64_t stride = queries.stride(0);
  at::Tensor mixed = at::empty(queries.sizes(), queries.options());
  float* out = mixed.data_ptr<float>();
  by_row_.resize(queries.size(0));
  for_each_task(queries.size(0), [&](int64_t row) {
    std::vector<const float*>& tokens = by_row_[row];
    tokens.push_back(newest + row * 2 * width);
    cpu::attend_to_past({first_query + row * stride, tokens.data(), std::ssize(tokens), heads, width / heads},
                        out + row * width);
  });
  return mixed;
}

void PastTokens::keep(const Parents& parents) {
  if (all_.defined()) {
    all_ = all_.index_select(0, parents.on_device);
    return;
  }
  if (steps_.empty()) return;
  std::vector<std::vector<const float*>> kept;
  kept.reserve(parents.on_host.size());
  for (const int64_t parent : parents.on_host) kept.push_back(by_row_[parent]);
  by_row_ = std::move(kept);
}

}  // namespace cognate::kernels
