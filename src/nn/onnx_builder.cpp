#include "nn/onnx_builder.h"

namespace cognate::nn {

OnnxBuilder::OnnxBuilder(int64_t unattended_id)
    : ids_(input("input_ids", *archives::element_type("I64"), {"batch", "length"})),
      mask_(input("attention_mask", *archives::element_type("I64"), {"batch", "length"})),
      attended_(cast(mask_, "BOOL")) {
  if (unattended_id >= 0) attended_ = (*this)("And", {attended_, ids_other_than(unattended_id)});
}

const OnnxValue& OnnxBuilder::key_penalties(Reach reach) {
  constexpr float kNever = -1e30F;
  Name& penalties = key_penalties_[reach];
  if (!penalties.empty()) return penalties;
  if (reach == Reach()) {
    // In the form by which onnxruntime's optimiser knows attention.
    const Name seen = cast(unsqueeze(unsqueeze(cast(attended_, "I64"), {1}), {2}), "F32");
    return penalties = times((*this)("Sub", {real(1), seen}), kNever);
  }
  const Name ahead = (*this)("Sub", {positions(), unsqueeze(positions(), {1})});
  const Name distance = reach.causal ? ahead : (*this)("Abs", {ahead});
  const Name near = (*this)("LessOrEqual", {distance, integer(reach.window)});
  return penalties = (*this)("Where", {(*this)("And", {unsqueeze(attended_, {1, 2}), near}), real(0), real(kNever)});
}

OnnxValue OnnxBuilder::positions() {
  const Name length = (*this)("Gather", {(*this)("Shape", {ids_}), integer(1)});
  return (*this)("Range", {integer(0), length, integer(1)});
}

OnnxValue OnnxBuilder::ids_other_than(int64_t id) { return (*this)("Not", {(*this)("Equal", {ids_, integer(id)})}); }

OnnxValue OnnxBuilder::cast(const Name& x, std::string_view type) {
  return (*this)("Cast", {x}, {{"to", static_cast<int64_t>(archives::element_type(type)->onnx)}});
}

}  // namespace cognate::nn
