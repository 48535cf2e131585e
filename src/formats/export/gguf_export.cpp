// One file for llama.cpp and Ollama, with the weights, the pooling and the tokenizer.

#include <ATen/ATen.h>

#include <map>

#include "archives/gguf.h"
#include "formats/export/exporters.h"
#include "formats/export/gguf_tokenizer.h"
#include "formats/stored_tensors.h"
#include "models/stock/stock_options.h"

namespace cognate::formats {
namespace {

int64_t gguf_pooling(const std::string& pooling) {
  const std::map<std::string, int64_t> numbers{{"mean", 1}, {"cls", 2}, {"last", 3}};
  if (numbers.contains(pooling)) return numbers.at(pooling);
  throw InputError("llama.cpp has no pooling {}; choose mean, cls or last with --pool, or another format", pooling);
}

models::GgufForm gguf_form(const models::ModelOptions& options) {
  const models::StockModel* stock = options.family().foreign.stock;
  if (stock == nullptr) throw InputError("llama.cpp has no form of a {} encoder; choose another format", options.kind);
  models::GgufForm form = stock->gguf(options);
  if (!options.own.get<models::StockOptions>().dense.empty()) form.unsupported = "dense layers";
  if (form.unsupported.empty()) return form;
  throw InputError("llama.cpp cannot run a {} with {}; choose another format", options.kind, form.unsupported);
}

/// As bytes.
at::Tensor round_to_blocks(const at::Tensor& matrix) {
  const at::Tensor blocks = matrix.reshape({-1, archives::GgufWriter::kInt8Block});
  const at::Tensor steps = blocks.abs().amax(1, /*keepdim=*/true) / INT8_MAX;
  const at::Tensor numbers = (blocks / steps).nan_to_num_(0).round_().to(at::kChar);
  return at::cat({steps.to(at::kHalf).view(at::kChar), numbers}, 1);
}

Json gguf_keys(const models::Description& description, const models::GgufForm& form) {
  const models::ModelOptions& options = description.options;
  const auto& [heads, inner] = options.own.get<models::AttentionOptions>();
  const bool has_table = form.architecture == "bert";  // whose rows it counts by the length
  Json own{{"block_count", *options.layers},
           {"context_length", has_table ? options.input_rules().longest : description.max_length},
           {"embedding_length", options.width},
           {"feed_forward_length", *inner},
           {"attention.head_count", heads},
           {"pooling_type", gguf_pooling(options.pooling)}};
  own.update(form.keys);
  Json keys{{"general.architecture", form.architecture}};
  for (const auto& [key, value] : own.items()) keys[form.architecture + "." + key] = value;
  keys.update(describe_tokenizer_for_gguf(description));
  return keys;
}

}  // namespace

void write_gguf(const Exported& model, const fs::path& file) {
  const models::GgufForm form = gguf_form(model.description.options);
  Json keys = gguf_keys(model.description, form);
  if (model.int8) keys["general.quantization_version"] = 2;
  archives::GgufWriter writer(keys);
  int64_t unrounded = 0;
  nn::Tensors kept;
  for (const auto& [ours, weight] : model.weights) {
    if (ours.starts_with(models::kProjectionHead)) continue;
    const std::string name = models::renamed(ours, form.names);
    const bool is_added = weight.dim() == 1 || name.starts_with("token_types.") || name.starts_with("position_embd.");
    const at::Tensor laid_out = form.rearrange ? form.rearrange(name, weight) : weight;
    if (model.int8 && !is_added && laid_out.size(1) % archives::GgufWriter::kInt8Block == 0) {
      writer.add_tensor(name, *archives::element_type("I8"), laid_out.sizes(),
                        raw_bytes(kept.emplace_back(round_to_blocks(laid_out))));
      continue;
    }
    if (model.int8 && !is_added) ++unrounded;
    const at::Tensor& tensor = kept.emplace_back((is_added ? laid_out.to(at::kFloat) : laid_out).contiguous());
    writer.add_tensor(name, element_type_of(tensor), tensor.sizes(), raw_bytes(tensor));
  }
  writer.write(file);
  if (unrounded > 0) {
    spdlog::warn("{} of the matrices stay in fp32, since int8 in GGUF takes only widths that are multiples of {}",
                 unrounded, archives::GgufWriter::kInt8Block);
  }
}

}  // namespace cognate::formats
