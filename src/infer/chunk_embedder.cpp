#include "infer/chunk_embedder.h"

#include <ATen/ATen.h>

#include "base/config/options_json.h"
#include "base/error.h"
#include "base/hash.h"
#include "formats/stored_tensors.h"
#include "infer/embed.h"
#include "kernels/autocast.h"
#include "kernels/l2_normalize.h"
#include "kernels/tasks.h"

namespace cognate::infer {

std::vector<data::Tokens> cut_into_chunks(const models::Description& description, std::string_view text,
                                          int64_t max_length, const Prompt& prompt, std::string_view language) {
  const tokenize::Tokenizer& tokenizer = description.tokenizer;
  data::Tokens whole = description.encode(prompt.before(text), language, INT32_MAX).ids;
  if (std::ssize(whole) <= max_length) return {std::move(whole)};
  const tokenize::Roles& roles = tokenizer.roles();
  const size_t opening = prompt.text.empty() ? roles.before.size()
                                             : tokenizer.encode(prompt.text, INT32_MAX).ids.size() - roles.after.size();
  const auto markers = static_cast<int64_t>(opening + roles.after.size());
  const int64_t room = max_length - markers;
  if (room < 1) {
    throw InputError("a maximum length of {} holds only the tokenizer's markers{}; raise it", max_length,
                     prompt.text.empty() ? "" : " and the prompt");
  }
  const auto pieces = std::span(whole).subspan(opening, whole.size() - markers);
  const int64_t overlap = room / 4;
  const int64_t fresh = std::ssize(pieces) - overlap;
  const int64_t count = (fresh + room - overlap - 1) / (room - overlap);
  const int64_t size = overlap + (fresh + count - 1) / count;
  std::vector<data::Tokens> chunks(count, data::Tokens(whole.begin(), whole.begin() + static_cast<int64_t>(opening)));
  for (int64_t i = 0; i < count; ++i) {
    const auto window = pieces.subspan((std::ssize(pieces) - size) * i / (count - 1), size);
    chunks[i].insert(chunks[i].end(), window.begin(), window.end());
    chunks[i].insert(chunks[i].end(), roles.after.begin(), roles.after.end());
  }
  return chunks;
}

ChunkEmbedder::Vectors ChunkEmbedder::embed(const models::Encoder& encoder, std::span<const std::string> texts,
                                            const Prompt& prompt, std::span<const std::string> languages) const {
  const models::Description& description = model_.description();
  std::vector<std::vector<data::Tokens>> chunks(texts.size());
  kernels::for_each_task(std::ssize(texts), [&](int64_t i) {
    chunks[i] =
        cut_into_chunks(description, texts[i], description.max_length, prompt, languages.empty() ? "" : languages[i]);
  });
  std::vector<std::span<const int32_t>> sequences;
  for (const auto& of_text : chunks) sequences.insert(sequences.end(), of_text.begin(), of_text.end());

  const at::Tensor raw = embed_ids(model_, encoder, sequences, pooling_, prompt.unpooled);
  const auto rows = std::make_shared<const at::Tensor>(kernels::l2_normalize(raw).cpu());
  Vectors vectors{rows, {}};
  const float* next = rows->const_data_ptr<float>();
  for (const auto& of_text : chunks) next += vectors.of_text.emplace_back(next, of_text.size() * width()).size();
  return vectors;
}

namespace {

/// The settings that change a vector. Indexes of format version 1 know a model by the first line; every other option
/// counts as soon as it differs from its default, so a new one needs no mention here.
std::string describe_for_fingerprint(const models::Description& description, const std::string& pooling) {
  const models::ModelOptions& options = description.options;
  Json keys = options_to_json(options);
  std::string text = fmt::format("{} {} {} {} {} {} {} {:a} {}", options.kind, description.max_length, pooling,
                                 pooling == models::kProjection ? options.pooling : "", keys.value("heads", 8),
                                 keys.value("unattended_id", -1), keys.value("activation", "gelu"),
                                 keys.value("norm_eps", 1e-12), keys.value("position_padding_id", -1));
  for (const char* counted : {"pooling", "heads", "unattended_id", "activation", "norm_eps", "position_padding_id"})
    keys.erase(counted);
  for (const char* in_weights : {"width", "layers", "feed_forward", "projection", "positions", "token_types"})
    keys.erase(in_weights);
  for (const char* for_training : {"dropout", "embedding_std"}) keys.erase(for_training);

  models::ModelOptions usual;
  usual.kind = options.kind;
  const Json defaults = options_to_json(usual);
  for (const auto& [key, value] : keys.items()) {
    if (value != defaults.at(key)) text += fmt::format("\n{} {}", key, value.dump());
  }
  if (const Prompt prompt = document_prompt(description); !prompt.text.empty())
    text += fmt::format("\nprompt {} {}", prompt.unpooled, prompt.text);
  return text;
}

}  // namespace

uint64_t ChunkEmbedder::fingerprint() const {
  const models::Description& description = model_.description();
  const bool projected = pooling_ == models::kProjection;
  uint64_t hash = hash_bytes(describe_for_fingerprint(description, pooling_));
  hash = hash_bytes(description.tokenizer.serialized(), hash);
  if (model_.compute().is_mixed()) hash = hash_bytes(kernels::precision_name(model_.compute().precision), hash);
  if (row_format().int8) hash = hash_bytes(kInt8, hash);
  if (width() < model_.encoder().full_width(pooling_)) hash = hash_bytes(std::to_string(width()), hash);
  std::map<std::string, at::Tensor> weights;
  for (const auto& [name, tensor] : model_.encoder().named_parameters()) {
    if (projected || !name.starts_with(models::kProjectionHead)) weights[name] = tensor;
  }
  for (const auto& entry : weights) hash = hash_bytes(formats::raw_bytes(entry.second.cpu().contiguous()), hash);
  return hash;
}

}  // namespace cognate::infer
