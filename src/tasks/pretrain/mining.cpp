#include "tasks/pretrain/mining.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <algorithm>
#include <cmath>

#include "infer/embed.h"
#include "kernels/device.h"
#include "kernels/matmul.h"
#include "metrics/communities.h"
#include "metrics/terms.h"
#include "tasks/pretrain/directions.h"
#include "tasks/scoring/similarity.h"

namespace cognate::tasks {
namespace {

constexpr int64_t kSketchWidth = 1024;
constexpr int64_t kComponents = 256;
constexpr int64_t kDiscriminants = 128;
constexpr int kRefinements = 2;
constexpr int32_t kFewestRefinedGroups = 4;  // or there would be too few directions to take a cosine of
constexpr int64_t kCounters = 1 << 21;
constexpr int64_t kProgramsAtOnce = 256;
constexpr int64_t kQueriesAtOnce = 128;
constexpr size_t kMinedBytes = 16 << 10;  // of a program's start

/// To how many of its nearest each example is linked. In a small pool, the most would join all into one group.
int64_t links_for_each(int64_t pool) {
  constexpr int64_t kMostLinks = 48;
  constexpr double kPoolPerSquaredLinks = 16;
  return std::clamp<int64_t>(std::llround(std::sqrt(pool / kPoolPerSquaredLinks)), 1, kMostLinks);
}

/// With fewer rows, there would be directions that tell any groups apart.
bool is_refined(int64_t pool) { return pool >= 2 * kSketchWidth; }

std::string mined_text(const Pool& pool, int64_t place) {
  const data::Record record = pool.corpus.at(pool.ids[place]);
  return record.programs().front().substr(0, kMinedBytes);
}

/// Calls `use` with each distinct n-gram of a program, and its count.
template <typename Use>
void for_each_ngram(const Pool& pool, int64_t place, const Use& use) {
  std::vector<uint64_t> terms = metrics::kLongNgrams.of(mined_text(pool, place));
  std::ranges::sort(terms);
  for (auto first = terms.begin(); first != terms.end();) {
    const auto end = std::upper_bound(first, terms.end(), *first);
    use(*first, static_cast<double>(end - first));
    first = end;
  }
}

/// Each n-gram adds its TF-IDF weight to one column, with a sign; its hash chooses both. That keeps cosines, nearly.
void sketch_ngrams(const Pool& pool, const at::Tensor& into) {
  const int64_t size = std::ssize(pool.ids);
  std::vector<int32_t> holders(kCounters);
  for (int64_t place = 0; place < size; ++place)
    for_each_ngram(pool, place, [&](uint64_t term, double /*count*/) { ++holders[term % kCounters]; });

  // One that is much rarer than a group is large would only add noise.
  std::ranges::replace_if(holders, [least = links_for_each(size) / 4](int32_t count) { return count < least; }, 0);

  float* const cells = into.data_ptr<float>();
  at::parallel_for(0, size, 1, [&, stride = into.stride(0)](int64_t from, int64_t to) {
    for (int64_t row = from; row < to; ++row) {
      for_each_ngram(pool, row, [&](uint64_t term, double count) {
        const double weight = (1 + std::log(count)) * metrics::kLongNgrams.rarity(holders[term % kCounters], size);
        const uint64_t bits = term / kCounters;
        cells[row * stride + bits / 2 % kSketchWidth] += static_cast<float>(bits % 2 == 0 ? weight : -weight);
      });
    }
  });
}

/// This rank's share. The other rows stay zero.
void encode_share(const Pool& pool, const models::Model& model, const distributed::Group& group,
                  const at::Tensor& into) {
  const auto [start, end] = share_of(pool.ids.size(), group);
  for (size_t first = start; first < end; first += kProgramsAtOnce) {
    std::vector<std::string> texts;
    for (size_t place = first; place < std::min<size_t>(end, first + kProgramsAtOnce); ++place)
      texts.push_back(mined_text(pool, place));
    const auto encoded = infer::encode_all(model.description(), texts);
    into.narrow(0, first, std::ssize(texts))
        .copy_(infer::embed_ids(model, model.encoder(), infer::ids_of(encoded), model.description().options.pooling));
  }
}

void normalize_in_place(const at::Tensor& rows) { rows.div_(rows.norm(2, 1, /*keepdim=*/true).clamp_min(1e-12)); }

int64_t encoder_width(const models::Model& model) {
  return model.encoder().output_width(model.description().options.pooling);
}

/// [ids, width] on the host, with a mean of zero. The n-grams and the encoder's vector have about the same length.
at::Tensor describe_programs(const Pool& pool, bool with_encoder, const models::Model& model,
                             const distributed::Group& group) {
  const int64_t width = with_encoder ? encoder_width(model) : 0;
  at::Tensor features = at::zeros({std::ssize(pool.ids), kSketchWidth + width});
  if (with_encoder) {
    const at::Tensor encoded = features.narrow(1, kSketchWidth, width);
    encode_share(pool, model, group, encoded);
    group.sum(features);
    normalize_in_place(encoded.sub_(encoded.mean(0)));  // what all programs share says nothing
  }
  const at::Tensor sketches = features.narrow(1, 0, kSketchWidth);
  sketch_ngrams(pool, sketches);
  normalize_in_place(sketches);
  return features.sub_(features.mean(0));
}

/// [rows, degree]: the nearest others by cosine, the same on every rank. It overwrites `rows`.
std::vector<int32_t> find_nearest(const at::Tensor& rows, int64_t degree, at::Device device,
                                  const distributed::Group& group) {
  normalize_in_place(rows);
  const at::Tensor vectors = rows.to(device);
  const at::Tensor nearest = at::zeros({vectors.size(0), degree}, at::kInt);
  const auto [start, end] = share_of(vectors.size(0), group);
  for (auto first = static_cast<int64_t>(start); std::cmp_less(first, end); first += kQueriesAtOnce) {
    const int64_t count = std::min<int64_t>(kQueriesAtOnce, end - first);
    const at::Tensor queries = vectors.narrow(0, first, count);
    const at::Tensor scores = vectors.is_cpu() ? kernels::matmul(queries, vectors.t()) : queries.mm(vectors.t());
    scores.diagonal(first).fill_(-INFINITY);
    nearest.narrow(0, first, count).copy_(std::get<1>(scores.topk(degree, 1)).cpu());
  }
  group.sum(nearest);
  return {nearest.const_data_ptr<int32_t>(), nearest.const_data_ptr<int32_t>() + nearest.numel()};
}

}  // namespace

/// Much of what makes two programs differ is their authors' style. That varies inside the first groups too, so the
/// directions that tell those apart leave it out, and give better groups.
std::vector<int32_t> find_groups(const Pool& pool, double resolution, bool with_encoder, const models::Model& model,
                                 const distributed::Group& group) {
  const at::NoGradGuard no_grad;
  const at::Tensor features = describe_programs(pool, with_encoder, model, group);
  const int64_t degree = links_for_each(features.size(0));
  const auto groups_of = [&](const at::Tensor& rows) {
    return metrics::find_communities(find_nearest(rows, degree, model.compute().device, group), degree, resolution);
  };
  if (!is_refined(features.size(0))) return groups_of(features);
  const Directions directions(features);
  std::vector<int32_t> groups = groups_of(kernels::matmul(features, directions.of_all(kComponents)));
  for (int round = 0; round < kRefinements && std::ranges::max(groups) + 1 >= kFewestRefinedGroups; ++round)
    groups = groups_of(kernels::matmul(features, directions.between(groups, kDiscriminants)));
  return groups;
}

MemoryNeeds mining_needs(int64_t size, const models::Model& model) {
  constexpr int64_t kBytesPerCandidate = 16;  // in each thread's selection of the best
  constexpr int64_t kIndexBytes = sizeof(int32_t);
  const int64_t width = kSketchWidth + encoder_width(model);
  const int64_t degree = links_for_each(size);
  const int64_t texts = kProgramsAtOnce * (kMinedBytes + kIndexBytes * model.description().max_length);
  const int64_t compared = nn::kFloatBytes * size * (kQueriesAtOnce + (is_refined(size) ? kComponents : width));
  const int64_t features = nn::kFloatBytes * size * width + (is_refined(size) ? Directions::bytes(width) : 0);
  return {.between_steps = compared,
          .between_steps_on_host = features,
          .on_host = kIndexBytes * kCounters + texts + metrics::community_bytes(size, degree) +
                     size * (2 * kIndexBytes * degree + kBytesPerCandidate * at::get_num_threads())};
}

}  // namespace cognate::tasks
