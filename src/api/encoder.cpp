#include <utility>

#include "cognate/encoder.h"
#include "formats/load_model.h"
#include "infer/embed.h"

namespace cognate {

Encoder::Encoder(std::shared_ptr<const models::Model> model) : model_(std::move(model)) {}

Encoder Encoder::load(const std::filesystem::path& path, const std::filesystem::path& tokenizer) {
  const formats::StoredModel stored = formats::open_model(path.string(), {.tokenizer = tokenizer.string()});
  return Encoder(std::make_shared<const models::Model>(infer::load_encoder(stored, {"cpu"})));
}

std::vector<std::vector<float>> Encoder::embed(const std::vector<std::string>& programs,
                                               std::string_view pooling) const {
  const at::Tensor vectors = infer::embed(*model_, programs, infer::choose_pooling(*model_, pooling)).vectors;
  std::vector<std::vector<float>> rows(programs.size());
  const float* next = vectors.const_data_ptr<float>();
  for (std::vector<float>& row : rows) {
    row.assign(next, next + vectors.size(1));
    next += vectors.size(1);
  }
  return rows;
}

}  // namespace cognate
