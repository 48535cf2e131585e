#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <string_view>

#include "archives/onnx.h"
#include "nn/layers/reach.h"

namespace cognate::nn {

/// An ONNX graph under construction, on a batch that is padded on the right. Each block adds its own operators.
class OnnxBuilder : public archives::OnnxGraph {
 public:
  using Sizes = std::vector<int64_t>;

  /// Declares the two inputs. Tokens with `unattended_id` are never attended to; -1 is none.
  explicit OnnxBuilder(int64_t unattended_id);

  /// How a parameter is written. It gets into the graph at its first use, in the layout which that takes.
  struct Stored {
    Name name;
    at::Tensor values;    // on the CPU, in fp32 or fp16
    bool rounds = false;  // to int8; only for `multiply` and `look_up`
  };
  void bind(const at::Tensor& parameter, Stored stored) {
    stored_[parameter.unsafeGetTensorImpl()] = std::move(stored);
  }
  /// In fp32.
  Name parameter(const at::Tensor& tensor);
  /// x [..., inputs] by a parameter [outputs, inputs].
  Name multiply(const Name& x, const at::Tensor& matrix);
  Name look_up(const at::Tensor& table, const Name& rows);

  /// [batch, length], int64.
  const Name& ids() const { return ids_; }
  /// [batch, length], int64: 1 for a token and 0 for padding.
  const Name& mask() const { return mask_; }
  /// [batch, length], bool.
  const Name& attended() const { return attended_; }
  /// [batch, 1, 1 or length, length], to add to attention's scores.
  const Name& key_penalties(Reach reach = {});
  /// [length]: 0, 1, 2 and so on.
  Name positions();
  /// [batch, length], bool.
  Name ids_other_than(int64_t id);

  Name cast(const Name& x, std::string_view type);
  Name add(const Name& x, const Name& y) { return (*this)("Add", {x, y}); }
  Name times(const Name& x, double factor) { return (*this)("Mul", {x, real(static_cast<float>(factor))}); }
  /// A size of 0 keeps that of `x`.
  Name reshape(const Name& x, const Sizes& shape) { return (*this)("Reshape", {x, integers(shape)}); }
  Name permute(const Name& x, const Sizes& order) { return (*this)("Transpose", {x}, {{"perm", order}}); }
  Name unsqueeze(const Name& x, const Sizes& axes) { return (*this)("Unsqueeze", {x, integers(axes)}); }
  Name concat(const Names& parts, int64_t axis) { return (*this)("Concat", parts, {{"axis", axis}}); }
  Name sum_over_tokens(const Name& x) { return (*this)("ReduceSum", {x, integers({1})}, {{"keepdims", 0L}}); }

 private:
  struct RoundedTokens {
    Name numbers, largest;
  };

  /// Adds a weight, once.
  Name store(const Name& name, const at::Tensor& values);
  Name store_as_fp32(const Name& name, const at::Tensor& values);
  const RoundedTokens& round_tokens(const Name& x);

  std::map<const void*, Stored> stored_;
  std::map<Name, at::Tensor> weights_;
  std::map<Name, RoundedTokens> rounded_tokens_;
  Name ids_;
  Name mask_;
  Name attended_;
  std::map<Reach, Name> key_penalties_;
};

using OnnxValue = OnnxBuilder::Name;

}  // namespace cognate::nn
