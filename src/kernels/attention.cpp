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

/// One head of one sequence.
struct Place {
  cpu::Matrix of_queries(const at::Tensor& x) const { return part(x, first_query, head); }
  cpu::Matrix of_keys(const at::Tensor& x) const { return part(x, first_key, head / heads_per_key); }
  cpu::Matrix part(const at::Tensor& x, int64_t row, int64_t index) const {
    return {x.data_ptr<float>() + row * x.stride(0) + index * width, x.stride(0)};
  }

  int64_t first_query, first_key;
  int64_t head;
  int64_t heads_per_key;
  int64_t width;
};

/// Calls `work(head, place)` for every head of every sequence. `tensors` are q, k, v, the output and the softmax's
/// sums. With `by_key`, one thread takes in turn all the heads that share a key.
template <typename Work>
void for_each_head(const Call& call, const variable_list& tensors, bool by_key, const Work& work) {
  const AttentionLayout& layout = call.layout;
  const int64_t width = tensors[0].size(1) / layout.heads;
  const int64_t heads_per_key = tensors[0].size(1) / tensors[1].size(1);
  const int64_t together = by_key ? heads_per_key : 1;
  for_each_task((std::ssize(layout.query_offsets) - 1) * layout.heads / together, [&](int64_t task) {
    const int64_t sequence = task * together / layout.heads;
    Place place{layout.query_offsets[sequence], layout.key_offsets[sequence], task * together % layout.heads,
                heads_per_key, width};
    for (int64_t left = together; left > 0; --left, ++place.head) {
      Mask mask = call.noise.at(place.head).mask();
      if (mask.row_keys != nullptr) mask.row_keys += place.first_query;
      work(cpu::Head{layout.query_offsets[sequence + 1] - place.first_query,
                     layout.key_offsets[sequence + 1] - place.first_key, width, layout.causal, layout.window, mask,
                     place.of_queries(tensors[0]), place.of_keys(tensors[1]), place.of_keys(tensors[2]),
                     place.of_queries(tensors[3]),
                     tensors[4].data_ptr<float>() + place.head * tensors[4].size(1) + place.first_query},
           place);
    }
  });
}

struct Attention : Function<Attention> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& q, const at::Tensor& k, const at::Tensor& v,
                            const Call& call) {
    const at::Tensor log_sums = at::empty({call.layout.heads, q.size(0)}, at::kFloat);
    at::Tensor out = at::empty(q.sizes(), at::kFloat);
    for_each_head(call, {as_float_rows(q), as_float_rows(k), as_float_rows(v), out, log_sums}, /*by_key=*/false,
                  [](const cpu::Head& head, const Place& /*place*/) { cpu::attend(head); });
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
    for_each_head(saved_value<Call>(context), tensors, /*by_key=*/true, [&](const cpu::Head& head, const Place& place) {
      cpu::attend_backward(head, {place.of_queries(grad_out), place.of_queries(result[0]), place.of_keys(result[1]),
                                  place.of_keys(result[2]), /*adds_to_keys=*/place.head % place.heads_per_key > 0});
    });
    return result;
  }
};

void check(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v, const AttentionLayout& layout) {
  const auto& queries = layout.query_offsets;
  const auto& keys = layout.key_offsets;
  TORCH_CHECK(queries.size() == keys.size() && queries.back() == q.size(0) && keys.back() == k.size(0) &&
                  k.sizes() == v.sizes() && q.size(1) % layout.heads == 0 && q.size(1) % k.size(1) == 0 &&
                  k.size(1) % (q.size(1) / layout.heads) == 0,
              "attention: q ", q.sizes(), ", k ", k.sizes(), " and v ", v.sizes(), " do not fit the layout");
  TORCH_CHECK(layout.window == 0 || (queries == keys && !layout.causal), "attention: this layout takes no window");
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
    const auto by_head = [&](const at::Tensor& x) {
      return x.unflatten(1, {-1, width}).transpose(0, 1).repeat_interleave(q.size(1) / x.size(1), 0);
    };
    // [heads, queries, keys]
    at::Tensor scores = by_head(rows(q, layout.query_offsets)).bmm(by_head(rows(k, layout.key_offsets)).mT());
    if (layout.causal) {
      const at::Tensor future = at::ones_like(scores, at::kBool).triu(1 + scores.size(2) - scores.size(1));
      scores = scores.masked_fill(future, -INFINITY);
    }
    if (layout.window > 0) {
      const at::Tensor later = at::ones_like(scores, at::kBool).triu(1 + layout.window);
      scores = scores.masked_fill(later | later.mT(), -INFINITY);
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
