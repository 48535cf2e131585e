#include "kernels/cuda/attention.h"

#include <ATen/ATen.h>

#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "kernels/autocast.h"
#include "kernels/cuda/length_buckets.h"
#include "kernels/device.h"

namespace cognate::kernels::cuda {

struct UploadedLayout {
  struct Offsets {
    Offsets(const std::vector<int64_t>& offsets, at::Device device)
        : starts(upload(at::tensor(offsets).to(at::kInt), device)) {
      for (size_t i = 1; i < offsets.size(); ++i) longest = std::max(longest, offsets[i] - offsets[i - 1]);
    }
    at::Tensor starts;
    int64_t longest = 0;
  };

  struct Padded {
    Padded(const AttentionLayout& layout, const at::TensorOptions& options)
        : shape(layout),
          query_places(upload(at::tensor(shape.query_places), options.device())),
          key_places(shape.key_places == shape.query_places ? query_places
                                                            : upload(at::tensor(shape.key_places), options.device())),
          biases(at::full({c10::sum_integers(shape.key_rows)}, -INFINITY, options)
                     .index_fill_(0, key_places, 0)
                     .split_with_sizes(shape.key_rows)) {}
    LengthBuckets shape;
    at::Tensor query_places, key_places;
    std::vector<at::Tensor> biases;  // of each bucket: minus infinity for a key that is padding, else 0
  };

  std::optional<Offsets> queries, keys;
  std::map<at::ScalarType, Padded> padded;
  std::map<at::ScalarType, at::Tensor> window_biases;
};

std::shared_ptr<UploadedLayout> nothing_uploaded() { return std::make_shared<UploadedLayout>(); }

namespace {

using Heads = std::array<at::Tensor, 3>;  // q, k and v, each [tokens, heads, width]

constexpr int64_t kHeadAlignment = 8;

// The memory-efficient kernel's masks.
constexpr int64_t kNoMask = 0;
constexpr int64_t kCausalFromTopLeft = 1;
constexpr int64_t kCausalFromBottomRight = 2;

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

/// Gives each bucket's rows, with zeros for padding.
std::vector<at::Tensor> pad_rows(const at::Tensor& x, const at::Tensor& places, at::IntArrayRef bucket_rows) {
  return at::zeros({c10::sum_integers(bucket_rows), x.size(1), x.size(2)}, x.options())
      .index_put_({places}, x)
      .split_with_sizes(bucket_rows);
}

/// Given offsets, the memory-efficient kernel places its dropout masks differently in the forward and the backward
/// pass, which makes the gradients wrong. So with dropout it gets a few dense batches, and a bias that hides the
/// padding.
at::Tensor in_buckets(const Heads& x, const AttentionLayout& layout, double rate, double scale) {
  const UploadedLayout::Padded& padded =
      layout.uploaded->padded.try_emplace(x[0].scalar_type(), layout, x[0].options()).first->second;
  const LengthBuckets& shape = padded.shape;
  const std::array parts{pad_rows(x[0], padded.query_places, shape.query_rows),
                         pad_rows(x[1], padded.key_places, shape.key_rows),
                         pad_rows(x[2], padded.key_places, shape.key_rows)};
  std::vector<at::Tensor> outputs;
  for (size_t i = 0; i < shape.buckets.size(); ++i) {
    const auto [sequences, queries, keys] = shape.buckets[i];
    const auto batch = [&](size_t which) { return parts[which][i].unflatten(0, {sequences, -1}); };
    const at::Tensor bias = padded.biases[i].view({sequences, 1, 1, keys}).expand({-1, layout.heads, queries, -1});
    const at::Tensor out = std::get<0>(at::_efficient_attention_forward(
        batch(0), batch(1), batch(2), bias, {}, {}, {}, {}, rate, layout.causal ? kCausalFromTopLeft : kNoMask,
        /*compute_log_sumexp=*/at::GradMode::is_enabled(), scale));
    outputs.push_back(out.flatten(0, 1));
  }
  return at::cat(outputs).index_select(0, padded.query_places);
}

/// [blocks, size, ...] -> [blocks, 3 * size, ...]: each block between the one before it and the one after it.
at::Tensor with_neighbours(const at::Tensor& blocks) {
  return at::cat({blocks.roll(1, 0), blocks, blocks.roll(-1, 0)}, 1);
}

/// [blocks, 1, size, 3 * size], which hides the keys that are too far away or of another sequence.
at::Tensor window_bias(const AttentionLayout& layout, int64_t blocks, int64_t size, const at::TensorOptions& options) {
  // With a gap after each sequence, one rule does both. The padding counts as a last sequence.
  std::vector<int64_t> places(blocks * size);
  const auto& offsets = layout.query_offsets;
  for (int64_t token = 0, begun = 0; token < blocks * size; ++token) {
    while (begun < std::ssize(offsets) && offsets[begun] <= token) ++begun;
    places[token] = token + begun * layout.window;
  }
  const at::Tensor own = upload(at::tensor(places), options.device()).view({blocks, size});
  constexpr int64_t kFarAway = -(int64_t{1} << 40);
  const at::Tensor seen = with_neighbours(own);
  seen[0].slice(0, 0, size).fill_(kFarAway);  // these two came round from the other end
  seen[-1].slice(0, 2 * size).fill_(kFarAway);
  const at::Tensor hidden =
      seen.unsqueeze(1).lt(own.unsqueeze(2) - layout.window) | seen.unsqueeze(1).gt(own.unsqueeze(2) + layout.window);
  return at::zeros(hidden.sizes(), options).masked_fill_(hidden, -INFINITY).unsqueeze(1);
}

/// The memory-efficient kernel has no window on both sides. So it gets the packed tokens in blocks as long as the
/// window, each with the keys of three blocks, which keeps the cost linear.
at::Tensor in_blocks(const Heads& x, const AttentionLayout& layout, double rate, double scale) {
  const int64_t tokens = x[0].size(0);
  const int64_t size = (layout.window + kHeadAlignment - 1) / kHeadAlignment * kHeadAlignment;
  const int64_t blocks = (tokens + size - 1) / size;
  const auto cut = [&](const at::Tensor& rows) {
    return at::constant_pad_nd(rows, {0, 0, 0, 0, 0, blocks * size - tokens}).unflatten(0, {blocks, size});
  };
  at::Tensor& bias = layout.uploaded->window_biases[x[0].scalar_type()];
  if (!bias.defined()) bias = window_bias(layout, blocks, size, x[0].options());
  const at::Tensor out = std::get<0>(at::_efficient_attention_forward(
      cut(x[0]), with_neighbours(cut(x[1])), with_neighbours(cut(x[2])), bias.expand({-1, layout.heads, -1, -1}), {},
      {}, {}, {}, rate, kNoMask, /*compute_log_sumexp=*/at::GradMode::is_enabled(), scale));
  return out.flatten(0, 1).slice(0, 0, tokens);
}

/// The memory-efficient kernel wants a key for each head.
at::Tensor for_all_heads(const at::Tensor& x, int64_t heads) {
  return x.size(1) == heads ? x : x.unsqueeze(2).expand({-1, -1, heads / x.size(1), -1}).contiguous().flatten(1, 2);
}

at::Tensor with_offsets(const Heads& x, const AttentionLayout& layout, double rate, double scale,
                        AttentionKernel kernel) {
  auto& queries = layout.uploaded->queries;
  auto& keys = layout.uploaded->keys;
  if (!queries) queries.emplace(layout.query_offsets, x[0].device());
  if (!keys && layout.key_offsets == layout.query_offsets) keys = queries;
  if (!keys) keys.emplace(layout.key_offsets, x[0].device());
  if (kernel == AttentionKernel::kFlash) {
    const auto window = layout.window > 0 ? std::optional(layout.window) : std::nullopt;
    return std::get<0>(at::_flash_attention_forward(x[0], x[1], x[2], queries->starts, keys->starts, queries->longest,
                                                    keys->longest, rate, layout.causal, /*return_debug_mask=*/false,
                                                    scale, window, window));
  }
  return std::get<0>(at::_efficient_attention_forward(x[0].unsqueeze(0), x[1].unsqueeze(0), x[2].unsqueeze(0), {},
                                                      queries->starts, keys->starts, queries->longest, keys->longest,
                                                      rate, layout.causal ? kCausalFromBottomRight : kNoMask,
                                                      /*compute_log_sumexp=*/at::GradMode::is_enabled(), scale))
      .squeeze(0);
}

at::Tensor by_efficient_kernel(const Heads& given, const AttentionLayout& layout, double rate, double scale) {
  const Heads x{given[0], for_all_heads(given[1], layout.heads), for_all_heads(given[2], layout.heads)};
  if (layout.window > 0) return in_blocks(x, layout, rate, scale);
  return rate > 0 ? in_buckets(x, layout, rate, scale)
                  : with_offsets(x, layout, rate, scale, AttentionKernel::kEfficient);
}

}  // namespace

AttentionKernel choose_attention_kernel(int capability, at::ScalarType type, int64_t head_width) {
  constexpr int64_t kWidestFlashHead = 192;  // wider ones cannot be trained on every card
  const bool flash = capability >= kAmpere && type != at::kFloat && head_width <= kWidestFlashHead &&
                     at::globalContext().userEnabledFlashSDP();
  return flash ? AttentionKernel::kFlash : AttentionKernel::kEfficient;
}

at::Tensor attention(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v, const AttentionLayout& layout,
                     const Dropout& noise, AttentionKernel kernel) {
  const Autocast as_given(q.device(), at::kFloat);
  const int64_t width = q.size(1) / layout.heads;
  const double scale = 1 / std::sqrt(width);
  const double rate = noise.active() ? noise.rate : 0;
  const Heads x{as_heads(q, layout.heads), as_heads(k, k.size(1) / width), as_heads(v, v.size(1) / width)};
  if (noise.active()) noise.seed_generator(q.device());
  const at::Tensor out = kernel == AttentionKernel::kEfficient ? by_efficient_kernel(x, layout, rate, scale)
                                                               : with_offsets(x, layout, rate, scale, kernel);
  return (out.size(2) == width ? out : out.slice(2, 0, width)).flatten(1);
}

}  // namespace cognate::kernels::cuda
