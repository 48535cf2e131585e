#include "tasks/pretrain/mining.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <algorithm>
#include <cmath>

#include "infer/embed.h"
#include "kernels/device.h"
#include "kernels/matmul.h"
#include "metrics/terms.h"
#include "tasks/scoring/similarity.h"

namespace cognate::tasks {
namespace {

/// On POJ-104, the neighbours by a sketch this wide are as often clones as those by the n-grams themselves.
constexpr int64_t kSketchWidth = 512;
constexpr int64_t kCounters = 1 << 21;
constexpr int64_t kProgramsAtOnce = 256;
constexpr int64_t kQueriesAtOnce = 128;
constexpr size_t kMinedBytes = 16 << 10;  // of a program's start

std::string mined_text(const Pool& pool, int64_t place) {
  const data::Record record = pool.corpus.at(pool.ids[place]);
  return record.programs().front().substr(0, kMinedBytes);
}

/// Calls `use` with each distinct n-gram of a program, and its count.
template <typename Use>
void for_each_ngram(const Pool& pool, int64_t place, const Use& use) {
  std::vector<uint64_t> terms = metrics::kNgrams.of(mined_text(pool, place));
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

  for (int64_t first = 0; first < size; first += kProgramsAtOnce) {
    const at::Tensor sketches = at::zeros({std::min(kProgramsAtOnce, size - first), kSketchWidth});
    float* const cells = sketches.data_ptr<float>();
    at::parallel_for(0, sketches.size(0), 1, [&](int64_t from, int64_t to) {
      for (int64_t row = from; row < to; ++row) {
        for_each_ngram(pool, first + row, [&](uint64_t term, double count) {
          const double weight = (1 + std::log(count)) * metrics::kNgrams.rarity(holders[term % kCounters], size);
          const uint64_t bits = term / kCounters;
          cells[row * kSketchWidth + bits / 2 % kSketchWidth] += static_cast<float>(bits % 2 == 0 ? weight : -weight);
        });
      }
    });
    into.narrow(0, first, sketches.size(0)).copy_(sketches);
  }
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

/// [ids, width]. A dot product of two is the sum of their cosines.
at::Tensor mining_vectors(const Pool& pool, bool with_encoder, const models::Model& model,
                          const distributed::Group& group) {
  const int64_t width = with_encoder ? encoder_width(model) : 0;
  at::Tensor vectors = at::zeros({std::ssize(pool.ids), kSketchWidth + width}, at::device(model.compute().device));
  if (with_encoder) {
    const at::Tensor encoded = vectors.narrow(1, kSketchWidth, width);
    encode_share(pool, model, group, encoded);
    group.sum(vectors);
    encoded.sub_(encoded.mean(0));  // what all programs share says nothing
    normalize_in_place(encoded);
  }
  const at::Tensor sketches = vectors.narrow(1, 0, kSketchWidth);
  sketch_ngrams(pool, sketches);
  normalize_in_place(sketches);
  return vectors;
}

}  // namespace

std::vector<int32_t> find_nearest(const Pool& pool, int64_t degree, bool with_encoder, const models::Model& model,
                                  const distributed::Group& group) {
  const at::NoGradGuard no_grad;
  const at::Tensor vectors = mining_vectors(pool, with_encoder, model, group);
  const at::Tensor nearest = at::zeros({vectors.size(0), degree}, at::kInt);
  const auto [start, end] = share_of(pool.ids.size(), group);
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

MemoryNeeds mining_needs(int64_t size, int64_t degree, const models::Model& model) {
  constexpr int64_t kBytesPerCandidate = 16;  // in each thread's selection of the best
  constexpr int64_t kIndexBytes = sizeof(int32_t);
  const int64_t width = kSketchWidth + encoder_width(model);
  const int64_t texts = kProgramsAtOnce * (kMinedBytes + kIndexBytes * model.description().max_length);
  return {.between_steps = nn::kFloatBytes * ((size + kProgramsAtOnce) * width + size * kQueriesAtOnce),
          .on_host = kIndexBytes * kCounters + texts +
                     size * (2 * kIndexBytes * degree + kBytesPerCandidate * at::get_num_threads())};
}

}  // namespace cognate::tasks
