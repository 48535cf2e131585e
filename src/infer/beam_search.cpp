#include "infer/beam_search.h"

#include <ATen/ATen.h>

#include <algorithm>

#include "base/text.h"
#include "infer/finite.h"
#include "kernels/device.h"
#include "models/decoders/decoder.h"

namespace cognate::infer {
namespace {

/// [vocabulary]: minus infinity for the tokens that stand for no text, other than the end marker.
at::Tensor barred_tokens(const models::Model& model) {
  const tokenize::Tokenizer& tokenizer = model.description().tokenizer;
  std::vector<float> barred(model.description().embedding_rows(), -INFINITY);
  for (int32_t id = 0; id < tokenizer.vocab_size(); ++id) {
    if (!tokenizer.is_special(id) || id == tokenizer.roles().after.back()) barred[id] = 0;
  }
  return kernels::upload(at::tensor(barred), model.compute().device);
}

/// The search over one micro-batch. A source leaves it once no open hypothesis can beat its best finished one.
class Beams {
 public:
  Beams(const models::Model& model, const nn::Sequences& input, int64_t beam, std::vector<Hypothesis>& best)
      : decoder_(model.part<models::Decoder>()),
        roles_(model.description().tokenizer.roles()),
        beam_(beam),
        best_(best),
        cache_(decoder_.start(model.encoder().states(input).tokens, input)),
        sources_(input.host_rows),
        open_(sources_.size(), {{}, 0}) {}

  void run(const at::Tensor& barred) {
    const int32_t end = roles_.after.back();
    while (!sources_.empty()) {
      std::vector<int32_t> ids;
      std::vector<float> so_far;
      for (const Hypothesis& one : open_) {
        ids.push_back(one.ids.empty() ? roles_.before.front() : one.ids.back());
        so_far.push_back(static_cast<float>(one.log_probability));
      }
      const at::Tensor scores = decoder_.step(cache_, kernels::upload(at::tensor(ids), barred.device()));
      scores.add_(barred).add_(kernels::upload(at::tensor(so_far), barred.device()).unsqueeze(1));
      if (cache_.position == 1) scores.select(1, end).fill_(-INFINITY);
      if (cache_.position + 1 == *decoder_.options().max_length) {
        scores.slice(1, 0, end).fill_(-INFINITY);
        scores.slice(1, end + 1).fill_(-INFINITY);
      }
      choose(scores);
    }
  }

 private:
  /// scores [rows, vocabulary]. Waits for the device.
  void choose(const at::Tensor& scores) {
    const int64_t vocabulary = scores.size(1);
    const int64_t rows_each = scores.size(0) / std::ssize(sources_);
    // Each row has one way to end, so these are enough for a full beam of others.
    const int64_t width = std::min(beam_, rows_each * (vocabulary - 1));
    const auto [top, places] = scores.view({std::ssize(sources_), -1}).topk(width + rows_each, 1);
    const std::array<at::Tensor, 2> host{top.cpu(), places.cpu()};
    const auto values = host[0].accessor<float, 2>();
    const auto indices = host[1].accessor<int64_t, 2>();

    std::vector<Hypothesis> open;
    std::vector<int64_t> parents;
    std::vector<int64_t> kept;
    for (int64_t source = 0; source < std::ssize(sources_); ++source) {
      Hypothesis& best = best_[sources_[source]];
      const size_t first = open.size();
      for (int64_t rank = 0; std::cmp_less(open.size() - first, width); ++rank) {
        const int64_t parent = source * rows_each + indices[source][rank] / vocabulary;
        const auto id = static_cast<int32_t>(indices[source][rank] % vocabulary);
        const double score = values[source][rank];
        if (std::isnan(score)) throw NotFinite();  // `topk` puts it first
        if (id != roles_.after.back()) {
          open.push_back({open_[parent].ids, score});
          open.back().ids.push_back(id);
          parents.push_back(parent);
        } else if (score > best.log_probability) {
          best = {open_[parent].ids, score};
        }
      }
      if (open[first].log_probability > best.log_probability) {
        kept.push_back(source);
      } else {
        open.resize(first);
        parents.resize(first);
      }
    }
    for (size_t i = 0; i < kept.size(); ++i) sources_[i] = sources_[kept[i]];
    sources_.resize(kept.size());
    open_ = std::move(open);
    if (!kept.empty()) cache_.keep(kept, kernels::upload(at::tensor(parents), scores.device()));
  }

  const models::Decoder& decoder_;
  const tokenize::Roles& roles_;
  int64_t beam_;
  std::vector<Hypothesis>& best_;  // by source
  models::DecoderCache cache_;
  std::vector<int64_t> sources_;  // that are still open
  std::vector<Hypothesis> open_;  // by row
};

}  // namespace

std::vector<Hypothesis> beam_search(const models::Model& model, data::TokenLists sources, int64_t beam) {
  const at::NoGradGuard no_grad;
  const nn::Compute& compute = model.compute();
  // A source also counts for what its rows may come to hold. In training, one token takes about as much as these.
  constexpr int64_t kCachedTokensPerToken = 4;
  constexpr int64_t kScoresPerToken = 512;
  const models::Description& description = model.description();
  const int64_t longest = *model.part<models::Decoder>().options().max_length;
  const int64_t least =
      beam * std::max(longest / kCachedTokensPerToken, description.embedding_rows() / kScoresPerToken);
  std::vector<int64_t> sizes;
  for (const auto source : sources) sizes.push_back(std::max(least, std::ssize(source)));
  const at::Tensor barred = barred_tokens(model);
  std::vector<Hypothesis> best(sources.size());
  for (const auto& rows : data::cut_by_sizes(sizes, compute.micro_batch_tokens, compute.counts_padding)) {
    Beams(model, {data::pack(sources, rows), compute}, beam, best).run(barred);
  }
  return best;
}

int64_t beam_search_bytes(const models::Model& model) {
  const models::Description& description = model.description();
  const models::DecoderOptions& decoder = model.part<models::Decoder>().options();
  const int64_t cached = *decoder.max_length * (*decoder.layers + 1) * description.options.width;
  const int64_t logits = description.embedding_rows();
  // Twice each: keys and values, and the logits with their softmax.
  return decoder.beam * 2 * nn::kFloatBytes * (cached + logits);
}

tokenize::Encoded encode_output(const models::Model& model, std::string_view text) {
  const models::Description& description = model.description();
  const int64_t longest = *model.part<models::Decoder>().options().max_length;
  const tokenize::Roles& roles = description.tokenizer.roles();
  const auto spare_before = std::ssize(roles.before) - 1;
  const auto spare_after = std::ssize(roles.after) - 1;
  auto encoded = description.tokenizer.encode(text, longest + spare_before + spare_after);
  encoded.ids.erase(encoded.ids.end() - 1 - spare_after, encoded.ids.end() - 1);
  encoded.ids.erase(encoded.ids.begin() + 1, encoded.ids.begin() + 1 + spare_before);
  return encoded;
}

std::string decode_output(const tokenize::Tokenizer& tokenizer, std::span<const int32_t> ids) {
  std::string text = decode_text(" " + tokenizer.decode(ids));  // the space keeps it from looking like a mark
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
  return std::string(trimmed(text));
}

}  // namespace cognate::infer
