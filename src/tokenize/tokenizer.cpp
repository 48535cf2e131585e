#include "tokenize/tokenizer.h"

#include <sentencepiece_processor.h>

#include <algorithm>
#include <random>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

// The library exports this thread's generator but does not declare it. SetRandomGeneratorSeed takes effect only once
// for each thread, so seeding the generator itself is the one way to replay a sample.
namespace sentencepiece::random {
std::mt19937* GetRandomGenerator();  // NOLINT(readability-identifier-naming)
}

namespace cognate::tokenize {
namespace {

constexpr std::string_view kSpaceMark = "\u2581";
constexpr uint64_t kMaxModelBytes = 256 << 20;

/// Each newline becomes " [EOL]", then each run of spaces and tabs becomes one space.
std::string normalize_as_contracode(std::string_view text) {
  std::string normal;
  for (const char letter : text) {
    const bool blank = letter == ' ' || letter == '\t' || letter == '\n';
    if (blank && !normal.ends_with(' ')) normal += ' ';
    if (letter == '\n') normal += "[EOL]";
    if (!blank) normal += letter;
  }
  return normal;
}

/// How much of `text` SentencePiece keeps as it is. It replaces bytes that are not UTF-8, and reads its own mark for a
/// space as a space.
size_t safe_prefix(std::string_view text) {
  size_t at = 0;
  while (const size_t length = utf8_character_length(text.substr(at))) {
    if (length == kSpaceMark.size() && text.substr(at, length) == kSpaceMark) break;
    at += length;
  }
  return at;
}

}  // namespace

Tokenizer::Tokenizer(std::string serialized, const std::string& source)
    : serialized_(std::make_shared<const std::string>(std::move(serialized))),
      processor_(std::make_shared<sentencepiece::SentencePieceProcessor>()) {
  sentencepiece::SetMinLogLevel(3);
  if (!processor_->LoadFromSerializedProto(*serialized_).ok()) {
    throw InputError("{} is not a SentencePiece model; make one with `cognate tokenizer`", printable(source));
  }
  if (processor_->bos_id() < 0 || processor_->eos_id() < 0) {
    throw InputError("{} has no <s> and </s> pieces, which encoders need; make a model with `cognate tokenizer`",
                     printable(source));
  }
  contracode_ = !processor_->IsUnknown(processor_->PieceToId("[EOL]"));
  for (int id = 0; id < processor_->GetPieceSize(); ++id) {
    longest_piece_ = std::max(longest_piece_, processor_->IdToPiece(id).size());
  }
  if (processor_->IsByte(processor_->PieceToId("<0x00>"))) {
    for (int byte = 0; byte < 256; ++byte) byte_ids_.push_back(processor_->PieceToId(fmt::format("<0x{:02X}>", byte)));
  }
}

Tokenizer Tokenizer::load(const std::filesystem::path& path) {
  return {read_file(path, kMaxModelBytes), path.string()};
}

int64_t Tokenizer::vocab_size() const { return processor_->GetPieceSize(); }

void Tokenizer::append_pieces(std::string_view text, double alpha, Random& random, std::vector<int32_t>& ids) const {
  if (text.empty()) return;
  std::vector<int> pieces;
  if (alpha > 0) sentencepiece::random::GetRandomGenerator()->seed(static_cast<uint32_t>(random.next()));
  const auto status = alpha > 0 ? processor_->SampleEncode(text, -1, static_cast<float>(alpha), &pieces)
                                : processor_->Encode(text, &pieces);
  if (!status.ok()) {
    throw InputError("the tokenizer failed: {}; if its model type cannot sample, set data.subword_alpha to 0",
                     status.ToString());
  }
  ids.insert(ids.end(), pieces.begin(), pieces.end());
}

Encoded Tokenizer::sample(std::string_view text, int64_t max_length, double alpha, Random random) const {
  const std::string normalized = contracode_ ? normalize_as_contracode(text) : "";
  if (contracode_) text = normalized;
  // Text beyond this cannot reach the kept pieces, so a huge input costs no more than a long one.
  const size_t reach = (max_length + 16) * longest_piece_;
  Encoded encoded{.ids = {processor_->bos_id()}, .truncated = text.size() > reach};
  text = text.substr(0, reach);
  while (!text.empty()) {
    const size_t safe = byte_ids_.empty() ? text.size() : safe_prefix(text);
    append_pieces(text.substr(0, safe), alpha, random, encoded.ids);
    if (safe == text.size()) break;
    encoded.ids.push_back(byte_ids_[static_cast<uint8_t>(text[safe])]);
    text.remove_prefix(safe + 1);
  }
  if (std::ssize(encoded.ids) >= max_length) {
    encoded.ids.resize(max_length - 1);
    encoded.truncated = true;
  }
  encoded.ids.push_back(processor_->eos_id());
  return encoded;
}

std::string Tokenizer::decode(std::span<const int32_t> ids) const {
  std::string text;
  for (const int32_t id : ids) {
    if (id < 0 || id >= vocab_size()) throw InputError("id {} is outside the vocabulary of {}", id, vocab_size());
    if (processor_->IsControl(id)) continue;
    if (processor_->IsByte(id)) {
      text += static_cast<char>(std::ranges::find(byte_ids_, id) - byte_ids_.begin());
      continue;
    }
    std::string piece = processor_->IdToPiece(id);
    for (size_t at = piece.find(kSpaceMark); at != std::string::npos; at = piece.find(kSpaceMark, at)) {
      piece.replace(at, kSpaceMark.size(), " ");
    }
    text += piece;
  }
  return text;
}

}  // namespace cognate::tokenize
