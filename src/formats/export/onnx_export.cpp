// The encoders as ONNX graphs, on batches that are padded on the right. Each weight is stored once, under its own name
// and as PyTorch lays it out; a runtime folds the casts and transposes when it loads the graph.

#include <ATen/ATen.h>

#include <cmath>
#include <numbers>

#include "archives/onnx.h"
#include "base/error.h"
#include "formats/export/exporters.h"
#include "formats/model_folder.h"
#include "formats/stored_tensors.h"
#include "models/sinusoids.h"

namespace cognate::formats {
namespace {

class OnnxEncoder {
 public:
  explicit OnnxEncoder(const Exported& model) : options_(model.description.options) {
    const archives::ElementType& integers = *archives::element_type("I64");
    const archives::ElementType& reals = *archives::element_type("F32");
    ids_ = op_.input("input_ids", integers, {"batch", "length"});
    mask_ = op_.input("attention_mask", integers, {"batch", "length"});
    for (const auto& [name, tensor] : model.weights) {
      const Name stored = op_.weight(name, element_type_of(tensor), tensor.sizes(), raw_bytes(tensor));
      weights_[name] = tensor.scalar_type() == at::kFloat ? stored : cast(stored, "F32");
    }
    attended_ = cast(mask_, "BOOL");
    if (options_.unattended_id >= 0) attended_ = op_("And", {attended_, is_not(options_.unattended_id)});

    const Name states = options_.kind == "bert"   ? bert()
                        : options_.kind == "lstm" ? lstm()
                        : options_.kind == "transformer"
                            ? transformer()
                            : throw InputError("a {} cannot be exported to ONNX; choose another format", options_.kind);
    const Name pooled = pool(states);
    op_.output("embedding", pooled, reals, {"batch", model.encoder.output_width(options_.pooling)});
    op_.output("last_hidden_state", states, reals, {"batch", "length", model.encoder.output_width("mean")});
    if (options_.projection == 0) return;
    op_.output("projection", linear(op_("Relu", {linear(pooled, "project_layer.0.")}), "project_layer.2."), reals,
               {"batch", options_.projection});
  }

  const archives::OnnxGraph& graph() const { return op_; }

 private:
  using Name = archives::OnnxGraph::Name;
  using Names = archives::OnnxGraph::Names;
  using Sizes = std::vector<int64_t>;

  Name cast(const Name& x, std::string_view type) {
    return op_("Cast", {x}, {{"to", static_cast<int64_t>(archives::element_type(type)->onnx)}});
  }
  Name times(const Name& x, double factor) { return op_("Mul", {x, op_.real(static_cast<float>(factor))}); }
  Name add(const Name& x, const Name& y) { return op_("Add", {x, y}); }
  /// A size of 0 keeps that of `x`.
  Name reshape(const Name& x, const Sizes& shape) { return op_("Reshape", {x, op_.integers(shape)}); }
  Name permute(const Name& x, const Sizes& order) { return op_("Transpose", {x}, {{"perm", order}}); }
  Name unsqueeze(const Name& x, const Sizes& axes) { return op_("Unsqueeze", {x, op_.integers(axes)}); }
  Name join(const Names& parts, int64_t axis) { return op_("Concat", parts, {{"axis", axis}}); }
  Name sum_over_tokens(const Name& x) { return op_("ReduceSum", {x, op_.integers({1})}, {{"keepdims", 0L}}); }
  Name look_up(const std::string& table, const Name& rows) { return op_("Gather", {weights_.at(table), rows}); }
  Name is_not(int64_t id) { return op_("Not", {op_("Equal", {ids_, op_.integer(id)})}); }

  Name linear(const Name& x, const std::string& prefix) {
    return add(op_("MatMul", {x, permute(weights_.at(prefix + "weight"), {1, 0})}), weights_.at(prefix + "bias"));
  }

  Name norm(const Name& x, const std::string& prefix) {
    return op_("LayerNormalization", {x, weights_.at(prefix + "weight"), weights_.at(prefix + "bias")},
               {{"epsilon", static_cast<float>(options_.kind == "bert" ? options_.norm_eps : 1e-5)}});
  }

  /// [length]
  Name places() {
    return op_("Range", {op_.integer(0), op_("Gather", {op_("Shape", {ids_}), op_.integer(1)}), op_.integer(1)});
  }

  Name with_sinusoids() {
    const at::Tensor rates = models::sinusoid_rates(options_.width);
    const Name angles = op_("Mul", {unsqueeze(cast(places(), "F32"), {1}),
                                    op_.reals({rates.const_data_ptr<float>(), static_cast<size_t>(rates.numel())})});
    const Name signal = join({unsqueeze(op_("Sin", {angles}), {2}), unsqueeze(op_("Cos", {angles}), {2})}, 2);
    return add(times(look_up("embedding.weight", ids_), std::sqrt(options_.width)),
               reshape(signal, {0, options_.width}));
  }

  /// Each of `qkv` is [batch, length, width].
  Name attention(const Names& qkv) {
    if (key_penalties_.empty())
      key_penalties_ = unsqueeze(op_("Where", {attended_, op_.real(0), op_.real(-1e30F)}), {1, 2});
    const int64_t head_width = options_.width / options_.heads;
    const auto heads = [&](size_t which, const Sizes& order) {
      return permute(reshape(qkv[which], {0, 0, options_.heads, head_width}), order);
    };
    const Name scores =
        times(op_("MatMul", {heads(0, {0, 2, 1, 3}), heads(1, {0, 2, 3, 1})}), 1 / std::sqrt(head_width));
    const Name mixed = op_("MatMul", {op_("Softmax", {add(scores, key_penalties_)}), heads(2, {0, 2, 1, 3})});
    return reshape(permute(mixed, {0, 2, 1, 3}), {0, 0, options_.width});
  }

  Name transformer() {
    Name x = with_sinusoids();
    for (int64_t i = 0; i < *options_.layers; ++i) {
      const auto in_layer = [i](std::string_view name) { return fmt::format("encoder.layers.{}.{}", i, name); };
      const Names qkv = op_.apply("Split", {linear(x, in_layer("self_attn.in_proj_"))}, {{"axis", 2L}}, 3);
      x = norm(add(x, linear(attention(qkv), in_layer("self_attn.out_proj."))), in_layer("norm1."));
      x = norm(add(x, linear(op_("Relu", {linear(x, in_layer("linear1."))}), in_layer("linear2."))),
               in_layer("norm2."));
    }
    return norm(x, "encoder.norm.");
  }

  Name activate(const Name& x) {
    if (options_.activation == "relu") return op_("Relu", {x});
    const Name gate =
        options_.activation == "gelu"
            ? op_("Erf", {op_("Div", {x, op_.real(std::numbers::sqrt2_v<float>)})})
            : op_("Tanh",
                  {times(add(x, times(op_("Pow", {x, op_.real(3)}), 0.044715)), std::sqrt(2 / std::numbers::pi))});
    return times(op_("Mul", {x, add(gate, op_.real(1))}), 0.5);
  }

  Name bert() {
    Name positions;
    if (const int64_t padding = options_.position_padding_id; padding >= 0) {
      const Name counts = op_("Mul", {cast(is_not(padding), "I64"), mask_});
      positions = add(op_("Mul", {op_("CumSum", {counts, op_.integer(1)}), counts}), op_.integer(padding));
    } else {
      positions = places();
    }
    Name x = add(look_up("embeddings.word_embeddings.weight", ids_),
                 look_up("embeddings.token_type_embeddings.weight", op_.integer(0)));
    x = norm(add(x, look_up("embeddings.position_embeddings.weight", positions)), "embeddings.LayerNorm.");
    for (int64_t i = 0; i < *options_.layers; ++i) {
      const auto in_layer = [i](std::string_view name) { return fmt::format("encoder.layer.{}.{}", i, name); };
      Names qkv;
      for (const char* part : {"query.", "key.", "value."})
        qkv.push_back(linear(x, in_layer("attention.self.") + part));
      x = norm(add(x, linear(attention(qkv), in_layer("attention.output.dense."))),
               in_layer("attention.output.LayerNorm."));
      const Name inner = activate(linear(x, in_layer("intermediate.dense.")));
      x = norm(add(x, linear(inner, in_layer("output.dense."))), in_layer("output.LayerNorm."));
    }
    return x;
  }

  Name lstm() {
    const int64_t width = options_.width;
    const Name lengths = cast(sum_over_tokens(mask_), "I32");
    Name x = permute(with_sinusoids(), {1, 0, 2});
    Names finals;
    for (int64_t i = 0; i < *options_.layers; ++i) {
      // Both directions, with the gates in ONNX's order: input, output, forget, cell.
      const auto stacked = [&](std::string_view part, const Sizes& shape) {
        const std::string name = fmt::format("encoder.{}_l{}", part, i);
        const Name gates = reshape(join({weights_.at(name), weights_.at(name + "_reverse")}, 0), {2, 4, -1});
        return reshape(op_("Gather", {gates, op_.integers({0, 3, 1, 2})}, {{"axis", 1L}}), shape);
      };
      const Names outputs =
          op_.apply("LSTM",
                    {x, stacked("weight_ih", {2, 4 * width, -1}), stacked("weight_hh", {2, 4 * width, -1}),
                     join({stacked("bias_ih", {2, -1}), stacked("bias_hh", {2, -1})}, 1), lengths},
                    {{"hidden_size", width}, {"direction", "bidirectional"}}, 2);
      x = reshape(permute(outputs[0], {0, 2, 1, 3}), {0, 0, 2 * width});
      finals.push_back(reshape(permute(outputs[1], {1, 0, 2}), {0, 2 * width}));
    }
    finals_ = join(finals, 1);
    return permute(x, {1, 0, 2});
  }

  Name pool(const Name& states) {
    if (options_.pooling == "hidden") return finals_;
    if (options_.pooling == "cls") return op_("Gather", {states, op_.integer(0)}, {{"axis", 1L}});
    if (options_.pooling == "max") {
      const Name kept = op_("Where", {unsqueeze(attended_, {2}), states, op_.real(-INFINITY)});
      return op_("ReduceMax", {kept}, {{"axes", Sizes{1}}, {"keepdims", 0L}});
    }
    const Name real = unsqueeze(cast(mask_, "F32"), {2});
    return op_("Div", {sum_over_tokens(op_("Mul", {states, real})), sum_over_tokens(real)});
  }

  const models::ModelOptions& options_;
  archives::OnnxGraph op_;
  std::map<std::string, Name> weights_;  // in fp32
  Name ids_, mask_;
  Name attended_;       // [batch, length], bool
  Name key_penalties_;  // [batch, 1, 1, length]
  Name finals_;
};

}  // namespace

void write_onnx(const Exported& model, const fs::path& file) {
  OnnxEncoder(model).graph().write(file, describe_in_notes(model.description));
}

}  // namespace cognate::formats
