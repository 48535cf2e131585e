#include "tasks/partner_scores.h"

#include <ATen/ATen.h>

#include "infer/embed.h"
#include "metrics/retrieval.h"
#include "metrics/tfidf.h"

namespace cognate::tasks {

Scores score_partners(const models::Model& model, std::span<const std::string> programs,
                      const distributed::Group& group) {
  const std::string& pooling = model.description().options.pooling;
  const size_t first = programs.size() * group.rank() / group.size();
  const size_t end = programs.size() * (group.rank() + 1) / group.size();
  at::Tensor vectors =
      at::zeros({std::ssize(programs), model.encoder().output_width(pooling)}, at::device(model.compute().device));
  vectors.slice(0, first, end).copy_(infer::embed(model, programs.subspan(first, end - first), pooling).vectors);
  group.sum(vectors);
  vectors = vectors.div_(vectors.norm(2, 1, /*keepdim=*/true).clamp_min(1e-12)).cpu();

  const auto by_encoder = [&](size_t item) {
    const at::Tensor row = vectors.mv(vectors[static_cast<int64_t>(item)]);
    return std::vector(row.const_data_ptr<float>(), row.const_data_ptr<float>() + row.numel());
  };
  const metrics::TfIdf tfidf(programs);
  const auto by_words = [&](size_t item) { return tfidf.similarities(item); };
  return {{"top1", metrics::partner_top1(programs.size(), by_encoder)},
          {"tfidf_top1", metrics::partner_top1(programs.size(), by_words)}};
}

}  // namespace cognate::tasks
