// Each weight is stored once, under its own name. A runtime folds the casts and transposes when it loads the graph.

#include "formats/export/exporters.h"
#include "formats/model_folder.h"
#include "formats/stored_tensors.h"

namespace cognate::formats {

void write_onnx(const Exported& model, const fs::path& file) {
  nn::OnnxBuilder graph(model.description.options.input_rules().unattended_id);
  for (size_t i = 0; i < model.weights.size(); ++i) {
    const auto& [name, tensor] = model.weights[i];
    const nn::OnnxValue stored = graph.weight(name, element_type_of(tensor), tensor.sizes(), raw_bytes(tensor));
    graph.bind(model.encoder.named_parameters()[i].tensor,
               tensor.scalar_type() == at::kFloat ? stored : graph.cast(stored, "F32"));
  }
  model.encoder.onnx(graph);
  graph.write(file, describe_in_notes(model.description));
}

}  // namespace cognate::formats
