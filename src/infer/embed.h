#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cognate/choices.h"
#include "formats/stored_model.h"
#include "infer/prompts.h"

namespace cognate::infer {

/// The model's own pooling if `asked` is empty. One that the model does not have is an InputError, as is one with fewer
/// dimensions than are to be kept.
std::string choose_pooling(const models::Model& model, std::string_view asked);

constexpr std::string_view kInt8 = "int8";

using cognate::DeviceChoice;

/// Its weights must not change afterwards. A precision that this model cannot have on that device is an InputError.
void move_to_device(models::Model& model, const DeviceChoice& choice);

/// The encoder alone. With no `pooling` asked for, it warns if the model's own would miss its fine-tuning.
models::Model load_encoder(const formats::StoredModel& stored, const DeviceChoice& choice,
                           std::string_view pooling = {});

/// One for each text, or none. A model that needs a language and is not given it guesses.
using Languages = std::span<const std::string>;

struct Embeddings {
  at::Tensor vectors;  // [programs, width], in the order given
  int64_t truncated;   // programs cut off at the model's maximum length
};

/// Without dropout or subword sampling. A program's vector does not depend on the others, beyond rounding.
Embeddings embed(const models::Model& model, std::span<const std::string> programs, std::string_view pooling,
                 const Prompt& prompt = {}, Languages languages = {});

/// On all threads.
std::vector<tokenize::Encoded> encode_all(const models::Description& description, std::span<const std::string> texts,
                                          const Prompt& prompt = {}, Languages languages = {});
/// It refers to `encoded`.
std::vector<std::span<const int32_t>> ids_of(std::span<const tokenize::Encoded> encoded);
/// [sequences, width], on the model's device. Vectors that are not finite throw NotFinite, here and in all above.
at::Tensor embed_ids(const models::Model& model, const models::Encoder& encoder, data::TokenLists sequences,
                     std::string_view pooling, int64_t unpooled = 0);

}  // namespace cognate::infer
