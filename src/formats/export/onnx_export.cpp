#include "formats/export/exporters.h"
#include "formats/model_folder.h"

namespace cognate::formats {

void write_onnx(const Exported& model, const fs::path& file) {
  nn::Tensors rounded = model.encoder.layer_weights();
  rounded.push_back(model.encoder.embedding());
  nn::OnnxBuilder graph(model.description.options.input_rules().unattended_id);
  for (size_t i = 0; i < model.weights.size(); ++i) {
    const at::Tensor& parameter = model.encoder.named_parameters()[i].tensor;
    const auto is_this = [&](const at::Tensor& other) { return other.is_same(parameter); };
    graph.bind(parameter,
               {model.weights[i].name, model.weights[i].tensor, model.int8 && std::ranges::any_of(rounded, is_this)});
  }
  model.encoder.onnx(graph);
  graph.write(file, describe_in_notes(model.description));
}

}  // namespace cognate::formats
