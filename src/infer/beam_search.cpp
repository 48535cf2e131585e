#include "infer/beam_search.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "infer/consensus.h"
#include "infer/finite.h"
#include "kernels/device.h"
#include "models/decoders/writing.h"
#include "models/languages.h"

namespace cognate::infer {
namespace {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();

/// [vocabulary]: minus infinity for the end marker, which is scored apart, and for the tokens that stand for no text.
at::Tensor barred_tokens(const models::Model& model) {
  const tokenize::Tokenizer& tokenizer = model.description().tokenizer;
  const bool takes_any = model.part<models::Decoder>().writes_any_token();
  at::Tensor barred = at::full({model.description().embedding_rows()}, -INFINITY);
  auto* penalties = barred.data_ptr<float>();
  for (int32_t id = 0; id < tokenizer.vocab_size(); ++id) {
    if ((takes_any || !tokenizer.is_special(id)) && id != tokenizer.roles().after.back()) penalties[id] = 0;
  }
  return kernels::upload(barred, model.compute().device);
}

int64_t longest_output(const SearchSettings& settings, size_t source_length) {
  const auto by_source = static_cast<int64_t>(3 * source_length + 10);
  return settings.limits_by_source ? std::min(settings.max_length, by_source) : settings.max_length;
}

/// Those that would end a run of `length` tokens which `ids` have already.
std::set<int32_t> repeating_ids(const data::Tokens& ids, int64_t length) {
  std::set<int32_t> blocked;
  for (int64_t first = 0; length > 0 && first + length <= std::ssize(ids); ++first) {
    if (std::equal(ids.end() - (length - 1), ids.end(), ids.begin() + first)) blocked.insert(ids[first + length - 1]);
  }
  return blocked;
}

/// The other end adds its chance if it is among the row's candidates.
double score_of_ending(const models::Writing::Next& next, int64_t row, int32_t other_end) {
  const auto scores = next.scores.accessor<float, 2>()[row];
  const auto ids = next.ids.accessor<int64_t, 2>()[row];
  double other = kImpossible;
  for (int64_t i = 0; i < ids.size(0); ++i) {
    if (ids[i] == other_end) other = std::max<double>(other, scores[i]);
  }
  const double end = next.asked.accessor<float, 1>()[row];
  return other == kImpossible ? end : std::max(end, other) + std::log1p(std::exp(-std::abs(end - other)));
}

/// One way to go on from a row.
struct Continuation {
  double log_probability;
  int64_t row;
  int32_t id;
};

/// The search for one source.
class Beam {
 public:
  Beam(const SearchSettings& settings, int64_t max_length, int32_t end, bool may_be_empty,
       std::span<const int32_t> given)
      : settings_(&settings), given_(given), max_length_(max_length), end_(end), may_be_empty_(may_be_empty) {}

  const std::vector<Hypothesis>& open() const { return open_; }

  Hypothesis best() const {
    const Candidate& chosen = finished_.at(settings_->consensus ? find_consensus(finished_) : 0);
    return {chosen.ids, chosen.log_probability};
  }

  /// Its rows of `next` start at `first_row`. For each row that stays open, it adds its parent and the id that it reads
  /// next.
  void advance(const models::Writing::Next& next, int64_t first_row, std::vector<int64_t>& parents, data::Tokens& ids) {
    if (given_.empty()) {
      choose(next, first_row, parents);
      for (const Hypothesis& one : open_) ids.push_back(one.ids.back());
      return;
    }
    parents.push_back(first_row);
    ids.push_back(given_.front());
    given_ = given_.subspan(1);
  }

 private:
  void choose(const models::Writing::Next& next, int64_t first_row, std::vector<int64_t>& parents) {
    const int64_t length = std::ssize(open_.front().ids) + 1;
    const size_t first = parents.size();
    std::vector<Hypothesis> open;
    for (const auto& [score, row, id] : ranked(next, first_row, length)) {
      if (std::ssize(open) == settings_->beam) break;
      Hypothesis longer{open_[row - first_row].ids, score};
      if (id == end_) {
        finish(std::move(longer), length);
        continue;
      }
      longer.ids.push_back(id);
      open.push_back(std::move(longer));
      parents.push_back(row);
    }
    open_ = std::move(open);
    if (open_.empty() || can_improve(length)) return;
    open_.clear();
    parents.resize(first);
  }

  /// The best first.
  std::vector<Continuation> ranked(const models::Writing::Next& next, int64_t first_row, int64_t length) const {
    const auto ends = next.asked.accessor<float, 1>();
    const auto scores = next.scores.accessor<float, 2>();
    const auto ids = next.ids.accessor<int64_t, 2>();
    std::vector<Continuation> all;
    for (int64_t row = first_row; row < first_row + std::ssize(open_); ++row) {
      if (std::isnan(ends[row])) throw NotFinite();
      const double so_far = open_[row - first_row].log_probability;
      const auto first = std::ssize(all);
      const std::set<int32_t> blocked = repeating_ids(open_[row - first_row].ids, settings_->block_repeats);
      if (length > 1 || may_be_empty_)
        all.push_back({so_far + score_of_ending(next, row, settings_->other_end), row, end_});
      for (int64_t i = 0; i < scores.size(1) && length + 1 < max_length_; ++i) {
        const Continuation one{so_far + scores[row][i], row, static_cast<int32_t>(ids[row][i])};
        if (!(one.log_probability > kImpossible) || one.id == settings_->other_end || blocked.contains(one.id))
          continue;
        const auto same = std::ranges::find(all.begin() + first, all.end(), one.id, &Continuation::id);
        if (same == all.end()) {
          all.push_back(one);
        } else {
          same->log_probability = std::max(same->log_probability, one.log_probability);
        }
      }
    }
    std::ranges::stable_sort(all, std::greater(), &Continuation::log_probability);
    return all;
  }

  double penalised(double log_probability, int64_t length) const {
    return log_probability / std::pow(length, settings_->length_penalty);
  }

  void finish(Hypothesis output, int64_t length) {
    const double score = penalised(output.log_probability, length);
    finished_.insert(std::ranges::upper_bound(finished_, score, std::greater(), &Candidate::score),
                     {std::move(output.ids), output.log_probability, score});
    if (std::ssize(finished_) > settings_->beam) finished_.pop_back();
  }

  /// For the likeliest output it is enough that an open hypothesis can only fall. Otherwise the search goes on until a
  /// whole beam of outputs is ahead of the best open one as it stands.
  bool can_improve(int64_t length) const {
    const size_t needed = settings_->length_penalty > 0 || settings_->consensus ? settings_->beam : 1;
    return finished_.size() < needed || penalised(open_.front().log_probability, length) > finished_[needed - 1].score;
  }

  const SearchSettings* settings_;
  std::span<const int32_t> given_;  // that are still to be read
  int64_t max_length_;
  int32_t end_;
  bool may_be_empty_;
  std::vector<Hypothesis> open_{{{}, 0}};
  std::vector<Candidate> finished_;  // the best first
};

void run_beams(models::Writing& writing, std::vector<Beam>& beams, const tokenize::Roles& roles,
               const SearchSettings& settings) {
  std::vector<int32_t> ids(beams.size(), roles.before.front());
  for (int64_t most_blocked = 0; !ids.empty();) {
    const models::Writing::Next next =
        writing.step(ids, roles.after.back(), settings.beam + most_blocked + (settings.other_end < 0 ? 0 : 1));
    std::vector<int64_t> parents;
    ids.clear();
    int64_t row = 0;
    for (Beam& beam : beams) {
      if (beam.open().empty()) continue;
      beam.advance(next, std::exchange(row, row + std::ssize(beam.open())), parents, ids);
      for (const Hypothesis& one : beam.open()) {
        most_blocked = std::max(most_blocked, std::ssize(repeating_ids(one.ids, settings.block_repeats)));
      }
    }
    if (!parents.empty()) writing.keep(std::move(parents));
  }
}

}  // namespace

SearchSettings SearchSettings::of(const models::Model& model) {
  const models::DecoderOptions& options = model.part<models::Decoder>().options();
  return {.beam = options.beam,
          .length_penalty = options.length_penalty,
          .max_length = *options.max_length,
          .block_repeats = options.block_repeats,
          .consensus = options.consensus};
}

std::vector<Hypothesis> beam_search(const models::Model& model, data::TokenLists sources,
                                    const SearchSettings& settings, std::span<const Opening> openings) {
  const at::NoGradGuard no_grad;
  const nn::Compute& compute = model.compute();
  // A source also counts for what its rows may come to hold. In training, one token takes about as much as these.
  constexpr int64_t kCachedTokensPerToken = 4;
  std::vector<int64_t> sizes;
  for (const auto source : sources) {
    const int64_t cached = settings.beam * (longest_output(settings, source.size()) / kCachedTokensPerToken + 1);
    sizes.push_back(std::max(cached, std::ssize(source)));
  }
  const at::Tensor barred = barred_tokens(model);
  const tokenize::Roles& roles = model.description().tokenizer.roles();
  const bool may_be_empty = model.part<models::Decoder>().writes_any_token();
  const Opening usual;
  std::vector<Hypothesis> best(sources.size());
  for (const auto& rows : data::cut_by_sizes(sizes, compute.micro_batch_tokens, compute.counts_padding)) {
    std::vector<Beam> beams;
    std::vector<int32_t> chosen;
    for (const int64_t row : rows) {
      const Opening& opening = openings.empty() ? usual : openings[row];
      const int64_t room = longest_output(settings, sources[row].size()) - std::ssize(opening.given);
      if (room < models::DecoderOptions::kShortestOutput)
        throw InputError(
            "an output of {} tokens has no room for a name after its placeholder; raise --output-length or "
            "decoder.max_length",
            settings.max_length);
      beams.emplace_back(settings, room, roles.after.back(), may_be_empty, opening.given);
      chosen.push_back(opening.language);
    }
    models::Writing writing(model, {data::pack(sources, rows), compute}, std::move(chosen), barred);
    run_beams(writing, beams, roles, settings);
    for (size_t i = 0; i < rows.size(); ++i) best[rows[i]] = beams[i].best();
  }
  return best;
}

int64_t beam_search_bytes(const models::Model& model) {
  const auto& decoder = model.part<models::Decoder>();
  const models::DecoderOptions& options = decoder.options();
  const bool gpu = model.compute().device.is_cuda();
  const int64_t cached = 2 * *options.max_length * (*options.layers + 1) * decoder.width();  // keys and values
  int64_t bytes = nn::kFloatBytes * (options.beam * (cached + 2 * kernels::WordRanker::tile_words(gpu)) +
                                     model.description().embedding_rows());
  if (gpu) return bytes;
  const at::Tensor table = decoder.output_layer().table;
  bytes += kernels::WordRanker::packed_bytes(table);
  for (const auto& [name, tensor] : decoder.named_parameters()) {
    if (tensor.size(0) != table.size(0)) bytes += nn::kFloatBytes * tensor.numel();  // laid out for products
  }
  return bytes;
}

tokenize::Encoded encode_output(const models::Model& model, std::string_view text, int32_t language, bool is_code) {
  const tokenize::Tokenizer& tokenizer = model.description().tokenizer;
  const auto& decoder = model.part<models::Decoder>();
  const auto spare_before = std::ssize(tokenizer.roles().before) - 1;
  const auto spare_after = std::ssize(tokenizer.roles().after) - 1;
  auto encoded = tokenizer.encode(text, *decoder.options().max_length + spare_before + spare_after,
                                  is_code ? models::code_language(decoder.languages().at(language)) : "");
  encoded.ids.erase(encoded.ids.end() - 1 - spare_after, encoded.ids.end() - 1);
  encoded.ids.erase(encoded.ids.begin() + 1, encoded.ids.begin() + 1 + spare_before);
  data::set_language(encoded.ids, language);
  return encoded;
}

std::string decode_output(const tokenize::Tokenizer& tokenizer, std::span<const int32_t> ids) {
  std::string text = decode_text(" " + tokenizer.decode(ids));  // the space keeps it from looking like a mark
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
  return std::string(trimmed(text));
}

}  // namespace cognate::infer
