#include "models/decoders/copy_head.h"

#include <ATen/ATen.h>

#include <cmath>
#include <unordered_map>

#include "kernels/autocast.h"
#include "kernels/device.h"
#include "kernels/matmul.h"

namespace cognate::models {
namespace {

/// The rows of a few sources are scored against all tokens of those sources at once, and the other sources' are masked.
constexpr int64_t copy_block_tokens(bool gpu) { return gpu ? 2048 : 384; }

/// The sizes of those blocks.
struct CopyBlocks {
  CopyBlocks(const std::vector<int64_t>& token_offsets, const std::vector<int64_t>& row_offsets, int64_t most_tokens) {
    for (size_t i = 1; i < token_offsets.size(); ++i) {
      const int64_t length = token_offsets[i] - token_offsets[i - 1];
      if (tokens.empty() || tokens.back() + length > most_tokens) {
        tokens.push_back(0);
        rows.push_back(0);
      }
      tokens.back() += length;
      rows.back() += row_offsets[i] - row_offsets[i - 1];
    }
  }

  std::vector<int64_t> tokens, rows;
};

/// The rows and tokens of one block.
struct CopyBlock {
  at::Tensor of_rows(const at::Tensor& x) const { return x.narrow(0, first_row, rows).unsqueeze(1); }
  at::Tensor of_tokens(const at::Tensor& x) const { return x.defined() ? x.narrow(0, first_token, tokens) : x; }

  int64_t first_row, rows, first_token, tokens;
};

/// [rows, tokens]: the log-probability of each word in the source, at its first place; elsewhere minus infinity.
at::Tensor score_source_words(const CopyBlock& block, const CopyHead::Keys& keys, const CopyHead::Rows& rows,
                              const at::Tensor& attention, const at::Tensor& foreign) {
  const at::Tensor logits = kernels::linear(block.of_rows(rows.states).squeeze(1), block.of_tokens(keys.words.table),
                                            block.of_tokens(keys.words.bias));
  const at::Tensor written = logits.sub_(block.of_rows(rows.log_sums)).add_(attention.slice(1, block.tokens)).exp_();
  const at::Tensor firsts = block.of_tokens(keys.firsts) - block.first_token;
  written.scatter_add_(1, firsts.expand_as(written), attention.slice(1, 0, block.tokens).exp());
  return written.log_().masked_fill_(foreign | firsts.ne(at::arange(block.tokens, firsts.options())), -INFINITY);
}

}  // namespace

CopyHead::CopyHead(const Encoder& encoder, const Decoder& decoder)
    : query_(nn::Linear::add_to(*this, "query", decoder.width(), decoder.width())),
      key_(nn::Linear::add_to(*this, "key", encoder.state_width(), decoder.width(),
                              nn::Init::uniform(1 / std::sqrt(encoder.state_width())), /*has_bias=*/false)),
      slot_(nn::Linear::add_to(*this, "vocabulary_slot", decoder.width(), 1)) {}

CopyHead::Keys CopyHead::read(const Source& source, const OutputLayer& output) const {
  const nn::Sequences& input = source.input;
  std::vector<int64_t> firsts;
  for (size_t i = 1; i < input.offsets.size(); ++i) {
    std::unordered_map<int32_t, int64_t> seen;
    for (int64_t token = input.offsets[i - 1]; token < input.offsets[i]; ++token)
      firsts.push_back(seen.try_emplace(input.host_ids[token], token).first->second);
  }
  const at::Device device = input.compute.device;
  const kernels::Autocast in_fp32(device, at::kFloat);
  Keys keys{input.offsets,
            key_(source.states.tokens),
            input.ids.to(at::kLong),
            kernels::upload(at::tensor(owners_of(input.offsets)), device),
            kernels::upload(at::tensor(firsts), device),
            {}};
  const at::NoGradGuard no_grad;
  keys.words = output.rows(keys.ids);
  return keys;
}

CopyHead::Mixed CopyHead::mix(const Keys& keys, const Rows& rows, int64_t count, const at::Tensor& barred) const {
  const at::Device device = rows.states.device();
  const kernels::Autocast in_fp32(device, at::kFloat);
  const CopyBlocks blocks(keys.offsets, rows.offsets, copy_block_tokens(device.is_cuda()));
  const at::Tensor owners = kernels::upload(at::tensor(owners_of(rows.offsets)), device);
  const nn::Tensors queries = (query_(rows.states) / std::sqrt(query_.outputs())).split_with_sizes(blocks.rows);
  const nn::Tensors slots = slot_(rows.states).split_with_sizes(blocks.rows);
  const nn::Tensors vectors = keys.vectors.split_with_sizes(blocks.tokens);
  std::array<nn::Tensors, 4> parts;
  CopyBlock block{};
  for (size_t i = 0; i < vectors.size(); ++i) {
    block = {block.first_row + block.rows, blocks.rows[i], block.first_token + block.tokens, blocks.tokens[i]};
    if (block.rows == 0) continue;
    const at::Tensor ids = block.of_tokens(keys.ids);
    const at::Tensor foreign = block.of_rows(owners).ne(block.of_tokens(keys.owners));
    const at::Tensor scores = kernels::linear(queries[i], vectors[i], {}).masked_fill(foreign, -INFINITY);
    const at::Tensor attention = at::cat({scores, slots[i]}, 1).log_softmax(1);
    const at::Tensor is_asked = block.of_rows(rows.asked).eq(ids);
    const at::Tensor given =
        at::cat({at::where(is_asked, 0.0, -INFINITY).to(at::kFloat), block.of_rows(rows.asked_scores)}, 1);
    parts[0].push_back((attention + given).logsumexp(1));

    const at::NoGradGuard no_grad;
    parts[1].push_back(attention.detach().select(1, block.tokens));
    const at::Tensor words = score_source_words(block, keys, rows, attention, foreign | is_asked);
    if (barred.defined()) words.add_(barred.index_select(0, ids));
    const auto [best, places] = words.topk(std::min(count, block.tokens), 1);
    parts[2].push_back(at::constant_pad_nd(best, {0, count - best.size(1)}, -INFINITY));
    parts[3].push_back(at::constant_pad_nd(ids.take(places), {0, count - best.size(1)}));
  }
  return {at::cat(parts[0]), at::cat(parts[1]), at::cat(parts[2]), at::cat(parts[3])};
}

Decoder::Bytes CopyHead::bytes_per_token(int64_t max_length, bool gpu) const {
  constexpr int64_t kVectors = 4;         // a key and its word's row, or a query, with gradients
  constexpr int64_t kBytesPerScore = 20;  // what the softmax and the sum over a word's places keep
  const int64_t vectors = kVectors * nn::kFloatBytes * query_.outputs();
  return {vectors, vectors + kBytesPerScore * std::max(max_length, copy_block_tokens(gpu))};
}

}  // namespace cognate::models
