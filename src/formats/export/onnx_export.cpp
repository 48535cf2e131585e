#include "formats/export/exporters.h"
#include "formats/model_folder.h"

namespace cognate::formats {

void write_onnx(const Exported& model, const fs::path& file) {
  nn::Tensors rounded = model.encoder.layer_weights();
  rounded.push_back(model.encoder.embedding());
  nn::OnnxBuilder graph(model.description.options.input_rules().unattended_id);
  for (size_t i = 0; i < model.weights.size(); ++i) {
    const at::Tensor& parameter = model.encoder.named_parameters()[i].tensor;
    graph.bind(parameter,
               {model.weights[i].name, model.weights[i].tensor, model.int8 && nn::holds(rounded, parameter)});
  }
  model.encoder.onnx(graph);
  graph.write(file, describe_in_notes(model.description, kOnnxVersion));
}

}  // namespace cognate::formats
