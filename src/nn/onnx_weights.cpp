// How OnnxBuilder stores parameters. A product's weight is stored as MatMul takes it, since the optimisers and
// quantisers of runtimes look for it there.

#include <cfloat>

#include "nn/onnx_builder.h"

namespace cognate::nn {
namespace {

constexpr float kLargestInt8 = INT8_MAX;

struct RoundedRows {
  at::Tensor numbers;  // int8
  at::Tensor steps;    // [rows]
};

/// With `by_pairs`, the limit holds for the sums of neighbours too. Without VNNI, a runtime's products saturate there.
RoundedRows round_rows(const at::Tensor& rows, bool by_pairs) {
  at::Tensor largest = rows.abs().amax(1);
  if (by_pairs) {
    const at::Tensor pairs = at::constant_pad_nd(rows, {0, rows.size(1) % 2}).unflatten(1, {-1, 2});
    largest = at::maximum(largest, pairs.sum(2).abs().amax(1));
  }
  const at::Tensor steps = (largest / kLargestInt8).clamp_min(FLT_MIN);
  return {(rows / steps.unsqueeze(1)).round_().to(at::kChar), steps};
}

}  // namespace

OnnxValue OnnxBuilder::store(const Name& name, const at::Tensor& values) {
  if (weights_.contains(name)) return name;
  const at::Tensor& dense = weights_[name] = values.contiguous();
  const char* type = dense.scalar_type() == at::kChar ? "I8" : dense.scalar_type() == at::kHalf ? "F16" : "F32";
  return weight(name, *archives::element_type(type), dense.sizes(),
                {static_cast<const char*>(dense.const_data_ptr()), dense.nbytes()});
}

OnnxValue OnnxBuilder::store_as_fp32(const Name& name, const at::Tensor& values) {
  return values.scalar_type() == at::kFloat ? store(name, values) : cast(store(name, values), "F32");
}

OnnxValue OnnxBuilder::parameter(const at::Tensor& tensor) {
  const Stored& stored = stored_.at(tensor.unsafeGetTensorImpl());
  return store_as_fp32(stored.name, stored.values);
}

OnnxValue OnnxBuilder::look_up(const at::Tensor& table, const Name& rows) {
  const auto& [name, values, rounds] = stored_.at(table.unsafeGetTensorImpl());
  if (!rounds) return (*this)("Gather", {parameter(table), rows});
  const auto [numbers, steps] = round_rows(values, /*by_pairs=*/false);
  const Name own_steps = unsqueeze((*this)("Gather", {store(name + kSteps, steps), rows}), {-1});
  return (*this)("Mul", {cast((*this)("Gather", {store(name, numbers), rows}), "F32"), own_steps});
}

/// Each token has its own scale, so that neither its batch nor another token's outliers touch it.
const OnnxBuilder::RoundedTokens& OnnxBuilder::round_tokens(const Name& x) {
  if (rounded_tokens_.contains(x)) return rounded_tokens_.at(x);
  const Name largest =
      (*this)("Max", {(*this)("ReduceMax", {(*this)("Abs", {x})}, {{"axes", Sizes{-1}}}), real(FLT_MIN)});
  const Name numbers = (*this)("QuantizeLinear", {(*this)("Div", {x, largest}), real(1 / kLargestInt8), byte(128)});
  return rounded_tokens_[x] = {numbers, largest};
}

OnnxValue OnnxBuilder::multiply(const Name& x, const at::Tensor& matrix) {
  const auto& [name, values, rounds] = stored_.at(matrix.unsafeGetTensorImpl());
  if (!rounds) return (*this)("MatMul", {x, store_as_fp32(name + kTransposed, values.t())});
  const auto [numbers, steps] = round_rows(values, /*by_pairs=*/true);
  const RoundedTokens& tokens = round_tokens(x);
  const Name sums = (*this)("MatMulInteger", {tokens.numbers, store(name + kTransposed, numbers.t()), byte(128)});
  const Name scaled = (*this)("Mul", {cast(sums, "F32"), times(store(name + kSteps, steps), 1 / kLargestInt8)});
  return (*this)("Mul", {scaled, tokens.largest});
}

}  // namespace cognate::nn
