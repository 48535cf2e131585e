#pragma once

#include <memory>

#include "kernels/attention.h"
#include "kernels/decoding/past_tokens.h"
#include "models/decoders/decoder_options.h"
#include "models/encoder.h"

namespace cognate::models {

/// A micro-batch that an encoder has read.
struct Source {
  const nn::Sequences& input;
  nn::States states;
};

/// What a decoder reads of some tokens. Each is [tokens].
struct TargetTokens {
  at::Tensor ids;
  at::Tensor positions;  // from 0; -1 for a token that has none
  at::Tensor languages;  // undefined for the first
  int64_t longest;       // above every position
};

/// What scores the next token.
struct OutputLayer {
  /// [tokens, width] and [tokens], of these words.
  OutputLayer rows(const at::Tensor& ids) const;

  at::Tensor table;   // [vocabulary, width]
  at::Tensor bias{};  // may be undefined
};

/// What a decoder keeps of the rows of a search, between tokens. It computes in fp32.
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// x [rows, width] holds one token of each row. `layout` has the rows as its queries, and `read` as its keys.
  virtual at::Tensor advance(at::Tensor x, const nn::Tensors& read, const kernels::AttentionLayout& layout) = 0;
  virtual void keep(const kernels::Parents& parents) = 0;
};

/// Writes tokens from an encoder's states. Unless a kind has its own, it reads and scores them with that encoder's
/// embedding.
class Decoder : public nn::Module {
 public:
  static constexpr const char* kName = "decoder";

  /// The bytes that a forward and backward pass holds for each token of a micro-batch.
  struct Bytes {
    int64_t source;
    int64_t target;
  };

  const DecoderOptions& options() const { return options_; }
  int64_t width() const { return options_.width.value_or(encoder_.options().width); }
  /// Those that it can be told to write; it may have none.
  const std::vector<std::string>& languages() const { return languages_; }
  bool tells_languages_apart() const { return language_table_.defined(); }

  /// [target tokens, width] for the output layer, each from the tokens up to it. `added` goes onto their embeddings, if
  /// it is defined.
  at::Tensor states(const Source& source, const nn::Sequences& target, const at::Tensor& added) const;

  // For a search, and for `states`.
  /// [tokens, width]
  virtual at::Tensor embed(const TargetTokens& tokens) const;
  /// Tokens with this id take no position; -1 is none.
  virtual int64_t unplaced_id() const { return -1; }
  /// Each [source tokens, ...]: what all rows of a source share.
  virtual nn::Tensors read_source(const Source& source) const = 0;
  /// With one row for each source.
  virtual std::unique_ptr<Stepper> stepper(const Source& source) const = 0;
  virtual OutputLayer output_layer() const { return {encoder_.embedding()}; }
  /// Its search may also choose markers and the unknown piece, or end at once, as that of the program which it is from.
  virtual bool writes_any_token() const { return false; }

  virtual Bytes bytes_per_token() const = 0;
  /// A new decoder takes over those of a pretrained encoder's weights that suit it.
  virtual void start_from_encoder() const {}

 protected:
  /// `encoder` must outlive it.
  Decoder(const Encoder& encoder, DecoderOptions options, std::vector<std::string> languages)
      : encoder_(encoder), options_(std::move(options)), languages_(std::move(languages)) {}

  const Encoder& encoder() const { return encoder_; }
  /// Adds a row for each language, if there are several, which `with_language` adds to the tokens.
  void add_language_table(const std::string& name, double deviation);
  const at::Tensor& language_table() const { return language_table_; }
  at::Tensor with_language(const at::Tensor& x, const TargetTokens& tokens) const;

  /// x [target tokens, width] holds whole sequences, which `layout` has as its queries.
  virtual at::Tensor run(at::Tensor x, const Source& source, const kernels::AttentionLayout& layout,
                         const kernels::Dropout& dropout) const = 0;

 private:
  at::Tensor positions_of(const nn::Sequences& target) const;

  const Encoder& encoder_;
  DecoderOptions options_;
  std::vector<std::string> languages_;
  at::Tensor language_table_;
};

/// `languages` are those that a task has it write, if it has to be told.
std::unique_ptr<Decoder> make_decoder(const Encoder& encoder, const DecoderOptions& options,
                                      std::vector<std::string> languages = {});

/// For each item, the run that it is in.
std::vector<int64_t> owners_of(const std::vector<int64_t>& offsets);

}  // namespace cognate::models
