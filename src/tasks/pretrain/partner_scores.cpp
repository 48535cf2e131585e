#include "tasks/pretrain/partner_scores.h"

#include <ATen/ATen.h>

#include "kernels/l2_normalize.h"
#include "metrics/retrieval.h"
#include "metrics/tfidf.h"
#include "tasks/scoring/similarity.h"

namespace cognate::tasks {

Scores score_partners(const models::Model& model, std::span<const std::string> programs,
                      const distributed::Group& group, EvaluationCache& cache) {
  const std::string& pooling = model.description().options.pooling;
  Tally unused;
  const at::Tensor vectors =
      kernels::l2_normalize(embed_together(model, model.encoder(), programs, pooling, group, unused)).cpu();

  const auto by_encoder = [&](size_t item) {
    const at::Tensor row = vectors.mv(vectors[static_cast<int64_t>(item)]);
    return std::vector(row.const_data_ptr<float>(), row.const_data_ptr<float>() + row.numel());
  };
  Scores scores{{"top1", metrics::partner_top1(programs.size(), by_encoder)}};
  const auto add_baseline = [&](const std::string& name, const metrics::Terms& terms) {
    scores[name] = cache.get(name, [&] {
      const metrics::TfIdf tfidf(programs, terms);
      return metrics::partner_top1(programs.size(), [&](size_t item) { return tfidf.similarities(item); });
    });
  };
  add_baseline("tfidf_top1", metrics::kSubtokens);
  add_baseline("ngram_top1", metrics::kNgrams);
  return scores;
}

}  // namespace cognate::tasks
