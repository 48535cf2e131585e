#include "tasks/scoring/similarity.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include "infer/embed.h"
#include "kernels/l2_normalize.h"
#include "kernels/losses/tile.h"

namespace cognate::tasks {

std::pair<size_t, size_t> share_of(size_t items, const distributed::Group& group) {
  return {items * group.rank() / group.size(), items * (group.rank() + 1) / group.size()};
}

at::Tensor gather_rows(const models::Model& model, const distributed::Group& group, size_t items, int64_t width,
                       const std::function<at::Tensor(size_t, size_t)>& fill) {
  constexpr size_t kAtOnce = 2048;
  const auto [first, end] = share_of(items, group);
  at::Tensor rows = at::zeros({static_cast<int64_t>(items), width}, at::device(model.compute().device));
  for (size_t from = first; from < end; from += kAtOnce) {
    const size_t to = std::min(end, from + kAtOnce);
    rows.slice(0, from, to).copy_(fill(from, to));
  }
  group.sum(rows);
  return rows;
}

at::Tensor embed_together(const models::Model& model, const models::Encoder& encoder,
                          std::span<const std::string> texts, std::string_view pooling, const distributed::Group& group,
                          Tally& tally, const infer::Prompt& prompt, std::span<const std::string> languages) {
  return gather_rows(model, group, texts.size(), encoder.output_width(pooling), [&](size_t first, size_t end) {
    const auto encoded = infer::encode_all(model.description(), texts.subspan(first, end - first), prompt,
                                           languages.empty() ? languages : languages.subspan(first, end - first));
    tally["truncated"] += std::ranges::count_if(encoded, &tokenize::Encoded::truncated);
    return infer::embed_ids(model, encoder, infer::ids_of(encoded), pooling, prompt.unpooled);
  });
}

ScoreRows cosine_rows(const at::Tensor& queries, const at::Tensor& candidates) {
  // In fp64, so that equal vectors tie in fp32 wherever they stand in the product.
  return [queries, columns = kernels::l2_normalize(candidates.to(at::kDouble)).t()](int64_t first, int64_t end) {
    return kernels::l2_normalize(queries.slice(0, first, end).to(at::kDouble)).mm(columns);
  };
}

void for_each_row(size_t queries, size_t candidates, const ScoreRows& rows,
                  const std::function<void(size_t, std::span<const float>)>& use) {
  const at::NoGradGuard no_grad;
  const size_t block = std::max<size_t>(16, kernels::tile_elements(/*gpu=*/false) / std::max<size_t>(1, candidates));
  for (size_t first = 0; first < queries; first += block) {
    const size_t end = std::min(queries, first + block);
    const at::Tensor scores =
        rows(static_cast<int64_t>(first), static_cast<int64_t>(end)).to(at::kCPU, at::kFloat).contiguous();
    for (size_t query = first; query < end; ++query) {
      use(query, {scores.const_data_ptr<float>() + (query - first) * candidates, candidates});
    }
  }
}

}  // namespace cognate::tasks
