#include "infer/beam_search.h"

#include <ATen/ATen.h>

#include <algorithm>

#include "base/text.h"
#include "infer/beam.h"
#include "kernels/device.h"
#include "models/languages.h"

namespace cognate::infer {
namespace {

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

/// Has a row for each of `rows`. Neighbours that are one and the same source are encoded once.
models::Writing start_writing(const models::Model& model, data::TokenLists sources, std::span<const Opening> openings,
                              const std::vector<int64_t>& rows, const at::Tensor& barred) {
  std::vector<int64_t> distinct;
  std::vector<int32_t> languages;
  std::vector<int64_t> parents;
  for (const int64_t row : rows) {
    const int32_t language = openings.empty() ? 0 : openings[row].language;
    const bool is_same = !distinct.empty() && sources[row].data() == sources[distinct.back()].data() &&
                         sources[row].size() == sources[distinct.back()].size() && language == languages.back();
    if (!is_same) {
      distinct.push_back(row);
      languages.push_back(language);
    }
    parents.push_back(std::ssize(distinct) - 1);
  }
  models::Writing writing(model, {data::pack(sources, distinct), model.compute()}, std::move(languages), barred);
  if (distinct.size() < rows.size()) writing.keep(std::move(parents));
  return writing;
}

void run_beams(models::Writing writing, std::vector<Beam>& beams, const tokenize::Roles& roles) {
  std::vector<int32_t> ids(beams.size(), roles.before.front());
  while (!ids.empty()) {
    int64_t count = 0;
    for (const Beam& beam : beams) count = std::max(count, beam.candidates_needed());
    const models::Writing::Next next = writing.step(ids, roles.after.back(), count);
    std::vector<int64_t> parents;
    ids.clear();
    int64_t row = 0;
    for (Beam& beam : beams) {
      if (beam.rows() > 0) beam.advance(next, std::exchange(row, row + beam.rows()), parents, ids);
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
  Spelling spelling(model.description().tokenizer);
  std::vector<Hypothesis> best(sources.size());
  for (const auto& rows : data::cut_by_sizes(sizes, compute.micro_batch_tokens, compute.counts_padding)) {
    std::vector<Beam> beams;
    for (const int64_t row : rows) {
      const Opening& opening = openings.empty() ? usual : openings[row];
      const int64_t room = longest_output(settings, sources[row].size()) - std::ssize(opening.given);
      if (room < models::DecoderOptions::kShortestOutput)
        throw InputError(
            "an output of {} tokens has no room for a name after its placeholder; raise --output-length or "
            "decoder.max_length",
            settings.max_length);
      beams.emplace_back(settings, spelling, room, may_be_empty, opening.given);
    }
    run_beams(start_writing(model, sources, openings, rows, barred), beams, roles);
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
