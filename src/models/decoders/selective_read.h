#pragma once

#include <unordered_map>

#include "models/decoders/decoder.h"

namespace cognate::models {

/// As in CopyNet, a token that the decoder reads brings along the mean of the encoder's states at the places where the
/// source has that token. So the decoder knows at once how a placeholder is used, or what follows a copied word.
class SelectiveRead final : public nn::Module {
 public:
  static constexpr const char* kName = "selective_read";

  /// The distinct tokens of a micro-batch of sources.
  struct Words {
    std::vector<std::unordered_map<int32_t, int64_t>> rows;  // by source and id, in `states`
    at::Tensor states;                                       // the first row is zeros, for every other token
  };

  /// It starts by adding nothing, and so can join a trained decoder.
  SelectiveRead(const Encoder& encoder, const Decoder& decoder);

  static Words read(const Source& source);
  /// [tokens, width], to add to the embeddings of `ids`. `sources` says which source each belongs to.
  at::Tensor operator()(const Words& words, std::span<const int32_t> ids, std::span<const int64_t> sources) const;

  Decoder::Bytes bytes_per_token() const;

 private:
  nn::Linear projection_;
};

}  // namespace cognate::models
