#include "models/decoders/writing.h"

#include <ATen/ATen.h>

#include <numeric>

#include "kernels/autocast.h"
#include "kernels/device.h"
#include "kernels/losses/vocabulary_loss.h"
#include "kernels/matmul.h"

namespace cognate::models {
namespace {

/// Null if the model has none.
template <typename Part>
const Part* optional_part(const Model& model) {
  return model.modules().contains(Part::kName) ? &model.part<Part>() : nullptr;
}

}  // namespace

losses::Value writing_loss(const Model& model, const nn::Sequences& source, const nn::Sequences& target) {
  const auto& decoder = model.part<Decoder>();
  std::vector<int64_t> places;
  std::vector<int64_t> offsets{0};
  for (size_t i = 1; i < target.offsets.size(); ++i) {
    for (int64_t token = target.offsets[i - 1]; token + 1 < target.offsets[i]; ++token) places.push_back(token);
    offsets.push_back(std::ssize(places));
  }
  const at::Tensor index = kernels::upload(at::tensor(places), source.compute.device);
  const at::Tensor next = target.ids.index_select(0, index + 1).to(at::kLong);
  const Source read{source, model.encoder().states(source)};
  at::Tensor added;
  if (const auto* selective = optional_part<SelectiveRead>(model))
    added = (*selective)(SelectiveRead::read(read), target.host_ids, owners_of(target.offsets));
  const at::Tensor states = decoder.states(read, target, added).index_select(0, index);

  const kernels::Autocast autocast(source.compute.device, source.compute.precision);
  const OutputLayer output = decoder.output_layer();
  const double smoothing = decoder.options().label_smoothing;
  kernels::WordScores scores = kernels::score_words(states, output.table, output.bias, next, smoothing > 0);
  if (const CopyHead* copy = optional_part<CopyHead>(model)) {
    const CopyHead::Mixed mixed =
        copy->mix(copy->read(read, output), {states, offsets, next, scores.target, scores.log_sums}, 1);
    scores.target = mixed.asked;
    scores.best_other = at::maximum(scores.best_other + mixed.vocabulary, mixed.best.squeeze(1));
  }
  const at::Tensor gains = smoothing > 0 ? at::lerp(scores.target, scores.mean, smoothing) : scores.target;
  return {-gains.sum(), scores.target.gt(scores.best_other).sum()};
}

Decoder::Bytes writing_bytes_per_token(const Model& model) {
  Decoder::Bytes bytes = model.part<Decoder>().bytes_per_token();
  if (const CopyHead* copy = optional_part<CopyHead>(model)) {
    const auto [source, target] =
        copy->bytes_per_token(model.description().max_length, model.compute().device.is_cuda());
    bytes = {bytes.source + source, bytes.target + target};
  }
  if (const auto* selective = optional_part<SelectiveRead>(model)) {
    const auto [source, target] = selective->bytes_per_token();
    bytes = {bytes.source + source, bytes.target + target};
  }
  return bytes;
}

Writing::Writing(const Model& model, const nn::Sequences& input, std::vector<int32_t> languages, at::Tensor barred)
    : decoder_(model.part<Decoder>()),
      copy_(optional_part<CopyHead>(model)),
      selective_(optional_part<SelectiveRead>(model)),
      barred_(std::move(barred)),
      ranker_(decoder_.output_layer().table, decoder_.output_layer().bias, barred_),
      languages_(std::move(languages)),
      lengths_(input.lengths()),
      is_read_(lengths_.size(), true),
      sources_(lengths_.size()),
      positions_(lengths_.size()) {
  std::iota(sources_.begin(), sources_.end(), 0);
  const Source source{input, model.encoder().states(input)};
  read_ = decoder_.read_source(source);
  stepper_ = decoder_.stepper(source);
  if (selective_ != nullptr) words_ = SelectiveRead::read(source);
  if (copy_ != nullptr) keys_ = copy_->read(source, decoder_.output_layer());
}

TargetTokens Writing::place(const std::vector<int32_t>& ids) {
  std::vector<int32_t> all = ids;
  for (size_t row = 0; row < ids.size(); ++row)
    all.push_back(ids[row] == decoder_.unplaced_id() ? -1 : positions_[row]++);
  for (const int64_t source : sources_) all.push_back(languages_[source]);
  const nn::Tensors parts = kernels::upload(at::tensor(all), barred_.device()).chunk(3);
  return {parts[0], parts[1], parts[2], std::ranges::max(positions_)};
}

std::vector<int64_t> Writing::row_offsets() const {
  std::vector<int64_t> offsets(lengths_.size() + 1);
  for (const int64_t source : sources_) ++offsets[source + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

/// The CPU's attention passes over a source with no rows. For a GPU's, its tokens are taken out.
kernels::AttentionLayout Writing::layout() {
  const std::vector<int64_t> rows = row_offsets();
  kernels::AttentionLayout layout{{0}, {0}, *decoder_.options().heads};
  if (barred_.is_cpu()) {
    layout.query_offsets = rows;
    std::partial_sum(lengths_.begin(), lengths_.end(), std::back_inserter(layout.key_offsets));
    return layout;
  }
  std::vector<int64_t> kept;
  int64_t tokens = 0;
  for (size_t source = 0; source < lengths_.size(); ++source) {
    if (!is_read_[source]) continue;
    const int64_t first = std::exchange(tokens, tokens + lengths_[source]);
    is_read_[source] = rows[source + 1] > rows[source];
    if (!is_read_[source]) continue;
    for (int64_t token = first; token < tokens; ++token) kept.push_back(token);
    layout.query_offsets.push_back(rows[source + 1]);
    layout.key_offsets.push_back(std::ssize(kept));
  }
  if (std::ssize(kept) == tokens) return layout;
  const at::Tensor index = kernels::upload(at::tensor(kept), barred_.device());
  for (at::Tensor& tensor : read_) tensor = tensor.index_select(0, index);
  return layout;
}

Writing::Next Writing::step(const std::vector<int32_t>& ids, int32_t asked, int64_t count) {
  const kernels::AttentionLayout sources = layout();
  at::Tensor x = decoder_.embed(place(ids));
  if (selective_ != nullptr) x = x + (*selective_)(words_, ids, sources_);
  const at::Tensor states = stepper_->advance(x, read_, sources);
  const kernels::BestWords best = ranker_(states, count);
  const at::Tensor asked_ids = at::full({states.size(0)}, asked, best.ids.options());
  const OutputLayer word = decoder_.output_layer().rows(asked_ids.slice(0, 0, 1));
  Next next{kernels::linear(states, word.table, word.bias).squeeze(1) - best.log_sums,
            best.logits - best.log_sums.unsqueeze(1), best.ids};
  if (keys_) {
    const CopyHead::Mixed mixed =
        copy_->mix(*keys_, {states, row_offsets(), asked_ids, next.asked, best.log_sums}, count, barred_);
    next = {mixed.asked, at::cat({next.scores + mixed.vocabulary.unsqueeze(1), mixed.best}, 1),
            at::cat({next.ids, mixed.best_ids}, 1)};
  }
  return {next.asked.cpu(), next.scores.cpu(), next.ids.cpu()};
}

void Writing::keep(std::vector<int64_t> parents) {
  std::vector<int64_t> sources;
  std::vector<int32_t> positions;
  for (const int64_t parent : parents) {
    sources.push_back(sources_[parent]);
    positions.push_back(positions_[parent]);
  }
  sources_ = std::move(sources);
  positions_ = std::move(positions);
  at::Tensor on_device = kernels::upload(at::tensor(parents), barred_.device());
  stepper_->keep({std::move(parents), std::move(on_device)});
}

}  // namespace cognate::models
