#include "kernels/attention.h"

#include <cmath>

#include "kernels/cpu/loops.h"
#include "kernels/cuda/attention.h"
#include "kernels/device.h"
#include "kernels/function.h"
#include "kernels/tasks.h"

namespace cognate::kernels {
namespace {

struct Call {
  AttentionLayout layout;
  Dropout noise;
};

/// The loops compute in fp32 whatever type is stored.
at::Tensor as_float_rows(const at::Tensor& x) { return (x.stride(1) == 1 ? x : x.contiguous()).to(at::kFloat); }

/// Calls `work(head, query_part, key_part)` for every head of every sequence, where the last two give that head's part
/// of a tensor.
template <typename Work>
void for_each_head(const Call& call, const variable_list& tensors, const Work& work) {
  const AttentionLayout& layout = call.layout;
  const int64_t width = tensors[0].size(1) / layout.heads;
  for_each_task((std::ssize(layout.query_offsets) - 1) * layout.heads, [&](int64_t task) {
    const int64_t sequence = task / layout.heads;
    const int64_t head = task % layout.heads;
    const int64_t first_query = layout.query_offsets[sequence];
    const int64_t first_key = layout.key_offsets[sequence];
    const auto part = [&](int64_t first) {
      return [=](const at::Tensor& x) {
        return cpu::Matrix{x.data_ptr<float>() + first * x.stride(0) + head * width, x.stride(0)};
      };
    };
    const auto query_part = part(first_query);
    const auto key_part = part(first_key);
    Mask mask = call.noise.at(head).mask();
    if (mask.row_keys != nullptr) mask.row_keys += first_query;
    work(cpu::Head{layout.query_offsets[sequence + 1] - first_query, layout.key_offsets[sequence + 1] - first_key,
                   width, layout.causal, mask, query_part(tensors[0]), key_part(tensors[1]), key_part(tensors[2]),
                   query_part(tensors[3]), tensors[4].data_ptr<float>() + head * tensors[4].size(1) + first_query},
         query_part, key_part);
  });
}

struct Attention : Function<Attention> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& q, const at::Tensor& k, const at::Tensor& v,
                            const Call& call) {
    const at::Tensor log_sums = at::empty({call.layout.heads, q.size(0)}, at::kFloat);
    at::Tensor out = at::empty(q.sizes(), at::kFloat);
    for_each_head(call, {as_float_rows(q), as_float_rows(k), as_float_rows(v), out, log_sums},
                  [](const cpu::Head& head, const auto&, const auto&) { cpu::attend(head); });
    out = out.to(q.scalar_type());
    context->save_for_backward({q, k, v, out, log_sums});
    save_value(context, call);
    return out;
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    variable_list tensors = context->get_saved_variables();
    for (at::Tensor& tensor : tensors) tensor = as_float_rows(tensor);
    const at::Tensor grad_out = as_float_rows(grads[0]);
    variable_list result(4);
    for (int i = 0; i < 3; ++i) result[i] = at::empty(tensors[i].sizes(), tensors[i].options());
    for_each_head(
        saved_value<Call>(context), tensors, [&](const cpu::Head& head, const auto& queries, const auto& keys) {
          cpu::attend_backward(head, {queries(grad_out), queries(result[0]), keys(result[1]), keys(result[2])});
        });
    return result;
  }
};

void check(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v, const AttentionLayout& layout) {
  const auto& queries = layout.query_offsets;
  const auto& keys = layout.key_offsets;
  TORCH_CHECK(queries.size() == keys.size() && queries.back() == q.size(0) && keys.back() == k.size(0) &&
                  k.sizes() == v.sizes() && q.size(1) == k.size(1) && q.size(1) % layout.heads == 0,
              "attention: q ", q.sizes(), ", k ", k.sizes(), " and v ", v.sizes(), " do not fit the layout");
  for (size_t i = 1; i < keys.size(); ++i) {
    const int64_t least = layout.causal ? std::max<int64_t>(1, queries[i] - queries[i - 1]) : 1;
    TORCH_CHECK(keys[i] - keys[i - 1] >= least, "attention: a query of sequence ", i - 1, " would see no key");
  }
}

}  // namespace

at::Tensor attention(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v, const AttentionLayout& layout,
                     const Dropout& noise) {
  check(q, k, v, layout);
  if (q.is_cpu()) return Attention::apply(q, k, v, Call{layout, noise});
  return cuda::attention(
      q, k, v, layout, noise,
      cuda::choose_attention_kernel(gpu_capability(q.device()), q.scalar_type(), q.size(1) / layout.heads));
}

at::Tensor plain_attention(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v, const AttentionLayout& layout,
                           const Dropout& noise) {
  check(q, k, v, layout);
  const int64_t width = q.size(1) / layout.heads;
  std::vector<at::Tensor> outputs;
  for (size_t i = 0; i + 1 < layout.query_offsets.size(); ++i) {
    const auto rows = [&](const at::Tensor& x, const std::vector<int64_t>& offsets) {
      return x.slice(0, offsets[i], offsets[i + 1]);
    };
    const auto by_head = [&](const at::Tensor& x) { return x.unflatten(1, {layout.heads, width}).transpose(0, 1); };
    // [heads, queries, keys]
    at::Tensor scores = by_head(rows(q, layout.query_offsets)).bmm(by_head(rows(k, layout.key_offsets)).mT());
    if (layout.causal) {
      const at::Tensor future = at::ones_like(scores, at::kBool).triu(1 + scores.size(2) - scores.size(1));
      scores = scores.masked_fill(future, -INFINITY);
    }
    at::Tensor weights = (scores / std::sqrt(width)).softmax(2);
    if (noise.active()) {
      const Dropout own{rows(noise.row_keys, layout.query_offsets), noise.rate, noise.site};
      std::vector<at::Tensor> factors(layout.heads);
      for (int64_t head = 0; head < layout.heads; ++head) factors[head] = own.at(head).factors(weights.size(2));
      weights = weights * at::stack(factors);
    }
    outputs.push_back(weights.bmm(by_head(rows(v, layout.key_offsets))).transpose(0, 1).flatten(1));
  }
  return at::cat(outputs);
}

}  // namespace cognate::kernels
