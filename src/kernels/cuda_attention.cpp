#include "kernels/cuda_attention.h"

#include <ATen/ATen.h>

#include <array>
#include <cmath>

#include "kernels/autocast.h"
#include "kernels/device.h"

namespace cognate::kernels {
namespace {

using Heads = std::array<at::Tensor, 3>;  // q, k and v, each [tokens, heads, width]

constexpr int64_t kHeadAlignment = 8;
constexpr int64_t kCausalFromBottomRight = 2;

struct Spans {
  Spans(const std::vector<int64_t>& offsets, at::Device device)
      : starts(upload(at::tensor(offsets).to(at::kInt), device)) {
    for (size_t i = 1; i < offsets.size(); ++i) longest = std::max(longest, offsets[i] - offsets[i - 1]);
  }
  at::Tensor starts;
  int64_t longest = 0;
};

/// Both kernels want dense heads whose width is a multiple of 8. Zeros at their end change no score.
at::Tensor as_heads(const at::Tensor& x, int64_t heads) {
  const at::Tensor split = x.unflatten(1, {heads, x.size(1) / heads});
  if (const int64_t over = split.size(2) % kHeadAlignment; over > 0) {
    return at::constant_pad_nd(split, {0, kHeadAlignment - over});
  }
  const bool aligned =
      x.stride(1) == 1 && x.stride(0) % kHeadAlignment == 0 && x.storage_offset() % kHeadAlignment == 0;
  return aligned ? split : split.clone(at::MemoryFormat::Contiguous);
}

/// Given offsets, the memory-efficient kernel places its dropout masks differently in the forward and the backward
/// pass, which makes the gradients wrong. So with dropout it gets each run of sequences of equal lengths as a plain
/// batch; packing puts those side by side.
at::Tensor efficient_with_dropout(const Heads& x, const AttentionLayout& layout, double rate, double scale) {
  std::vector<int64_t> counts;
  std::vector<int64_t> query_rows;
  std::vector<int64_t> key_rows;
  std::pair<int64_t, int64_t> previous{-1, -1};
  for (size_t i = 1; i < layout.query_offsets.size(); ++i) {
    const std::pair lengths{layout.query_offsets[i] - layout.query_offsets[i - 1],
                            layout.key_offsets[i] - layout.key_offsets[i - 1]};
    if (std::exchange(previous, lengths) != lengths) {
      for (auto* list : {&counts, &query_rows, &key_rows}) list->push_back(0);
    }
    ++counts.back();
    query_rows.back() += lengths.first;
    key_rows.back() += lengths.second;
  }
  const std::array parts{x[0].split_with_sizes(query_rows), x[1].split_with_sizes(key_rows),
                         x[2].split_with_sizes(key_rows)};
  std::vector<at::Tensor> outputs;
  for (size_t run = 0; run < counts.size(); ++run) {
    if (query_rows[run] == 0) continue;
    const auto batch = [&](size_t which) { return parts[which][run].unflatten(0, {counts[run], -1}); };
    outputs.push_back(std::get<0>(at::_efficient_attention_forward(batch(0), batch(1), batch(2), {}, {}, {}, {}, {},
                                                                   rate, layout.causal ? kCausalFromBottomRight : 0,
                                                                   at::GradMode::is_enabled(), scale))
                          .flatten(0, 1));
  }
  return at::cat(outputs);
}

at::Tensor with_offsets(const Heads& x, const AttentionLayout& layout, double rate, double scale,
                        AttentionKernel kernel) {
  const Spans queries(layout.query_offsets, x[0].device());
  const Spans keys = layout.key_offsets == layout.query_offsets ? queries : Spans(layout.key_offsets, x[0].device());
  if (kernel == AttentionKernel::kFlash) {
    return std::get<0>(at::_flash_attention_forward(x[0], x[1], x[2], queries.starts, keys.starts, queries.longest,
                                                    keys.longest, rate, layout.causal, /*return_debug_mask=*/false,
                                                    scale));
  }
  return std::get<0>(at::_efficient_attention_forward(x[0].unsqueeze(0), x[1].unsqueeze(0), x[2].unsqueeze(0), {},
                                                      queries.starts, keys.starts, queries.longest, keys.longest, rate,
                                                      layout.causal ? kCausalFromBottomRight : 0,
                                                      /*compute_log_sumexp=*/at::GradMode::is_enabled(), scale))
      .squeeze(0);
}

}  // namespace

AttentionKernel best_attention_kernel(int capability, at::ScalarType type, int64_t head_width) {
  constexpr int64_t kWidestFlashHead = 192;  // wider ones cannot be trained on every card
  const bool flash = capability >= 80 && type != at::kFloat && head_width <= kWidestFlashHead;
  return flash ? AttentionKernel::kFlash : AttentionKernel::kEfficient;
}

at::Tensor cuda_attention(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v, const AttentionLayout& layout,
                          const Dropout& noise, AttentionKernel kernel) {
  const Autocast as_given(q.device(), at::kFloat);
  const int64_t width = q.size(1) / layout.heads;
  const double scale = 1 / std::sqrt(width);
  const double rate = noise.active() ? noise.rate : 0;
  const Heads x{as_heads(q, layout.heads), as_heads(k, layout.heads), as_heads(v, layout.heads)};
  if (noise.active()) noise.seed_generator(q.device());
  const at::Tensor out = kernel == AttentionKernel::kEfficient && noise.active()
                             ? efficient_with_dropout(x, layout, rate, scale)
                             : with_offsets(x, layout, rate, scale, kernel);
  return (out.size(2) == width ? out : out.slice(2, 0, width)).flatten(1);
}

}  // namespace cognate::kernels
