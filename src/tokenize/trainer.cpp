#include "tokenize/trainer.h"

#include <sentencepiece_trainer.h>
#include <spdlog/fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "tokenize/names_alike.h"
#include "tokenize/split_names.h"
#include "tokenize/unigram_json.h"

namespace cognate::tokenize {
namespace {

constexpr size_t kSampleBytesPerPiece = 300;
constexpr size_t kLongestLine = 512;

/// A line break and the indentation after it make one piece, so that layout costs one token a line.
std::string layout_pieces() {
  std::string pieces = "\t,\r";
  // Even widths only: with odd ones too, the last space would go to the word after it.
  std::string spaces = "\n";
  for (int width = 0; width <= 32; width += 2, spaces += "\u2581\u2581") pieces += "," + spaces;
  for (size_t tabs = 1; tabs <= 10; ++tabs) pieces += ",\n" + std::string(tabs, '\t');
  return pieces;
}

/// Once names are split, each of deobfuscation's first placeholders is one piece.
std::string placeholder_pieces() {
  std::vector<std::string> pieces;
  for (const auto& [kind, count] : {std::pair{"var", 24}, {"func", 6}, {"class", 2}}) {
    for (int number = 0; number < count; ++number) pieces.push_back(fmt::format("\u2581{}\u2581{}", kind, number));
  }
  return fmt::to_string(fmt::join(pieces, ","));
}

}  // namespace

void TokenizerTrainer::add(std::string_view text) {
  if (normalization_ == kSplitNames) return add_words(split_names(text));
  std::string alike;
  if (normalization_ == kNamesAlike) text = alike = make_names_alike(text);
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (text.empty()) return;
    size_t length = std::min({text.find_first_of("\r\n\t"), text.size(), kLongestLine});
    while (length > 1 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;
    add_line(text.substr(0, length));
    text.remove_prefix(length);
  }
}

void TokenizerTrainer::add_words(std::string_view words) {
  constexpr size_t kUsualLine = 64;  // so that the sample comes from many texts
  while (!words.empty()) {
    const std::string_view line = words.substr(0, words.find(' ', kUsualLine));
    if (line.size() <= kLongestLine) add_line(line);
    words.remove_prefix(line.size());
  }
}

void TokenizerTrainer::add_line(std::string_view line) {
  const uint64_t hash = hash_bytes(line);
  if (hash >= hash_limit_ || !lines_.try_emplace(hash, line).second) return;
  bytes_ += line.size();
  while (bytes_ > kSampleBytesPerPiece * vocab_size_) {
    const auto last = std::prev(lines_.end());
    hash_limit_ = last->first;
    bytes_ -= last->second.size();
    lines_.erase(last);
  }
}

int64_t TokenizerTrainer::training_bytes() const {
  constexpr int64_t kBytesPerSampleByte = 30;
  return kBytesPerSampleByte * static_cast<int64_t>(bytes_);
}

Tokenizer TokenizerTrainer::train() const {
  std::vector<std::string> sentences;
  sentences.reserve(lines_.size());
  for (const auto& entry : lines_) sentences.push_back(entry.second);
  const std::unordered_map<std::string, std::string> settings{
      {"model_type", "unigram"},
      {"vocab_size", std::to_string(vocab_size_)},
      {"hard_vocab_limit", "false"},
      {"normalization_rule_name", "identity"},
      {"add_dummy_prefix", "false"},
      {"remove_extra_whitespaces", "false"},
      {"byte_fallback", "true"},
      {"character_coverage", "0.9995"},  // rarer characters are spelt in bytes
      {"user_defined_symbols", normalization_ == kSplitNames ? placeholder_pieces() : layout_pieces()},
      {"pad_id", "3"},
      // Text never turns into a control piece.
      {"control_symbols",
       normalization_ == kNamesAlike ? fmt::format("<mask>,<sep>,{}", kNamesAlikePiece) : "<mask>,<sep>"},
      {"num_threads", "1"},  // sums, and so the pieces, would depend on the number
      {"minloglevel", "3"},
  };
  std::string model;
  if (const auto status = sentencepiece::SentencePieceTrainer::Train(settings, sentences, &model); !status.ok()) {
    throw InputError(
        "cannot train a tokenizer of {} pieces on this corpus; give more code or a larger vocabulary. "
        "SentencePiece says: {}",
        vocab_size_, printable(status.ToString(), 400));
  }
  round_scores(model);
  if (normalization_ == kSplitNames) model = with_normalizer_name(model, kSplitNames);
  Tokenizer tokenizer(std::move(model), "the new tokenizer");
  if (tokenizer.vocab_size() < vocab_size_) {
    spdlog::warn("the corpus has enough text for {} pieces only, so the tokenizer has that many and not {}",
                 tokenizer.vocab_size(), vocab_size_);
  }
  return tokenizer;
}

}  // namespace cognate::tokenize
