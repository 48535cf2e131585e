#include "tokenize/unigram_json.h"

#include <cmath>
#include <cstring>
#include <vector>

#include "base/json.h"
#include "base/protobuf.h"
#include "tokenize/names_alike.h"
#include "tokenize/split_names.h"
#include "tokenize/vocabulary_files.h"

namespace cognate::tokenize {
namespace {

// Field numbers and values from sentencepiece_model.proto, whose generated header not every installation has.
enum ModelField { kPieces = 1, kTrainerSpec = 2, kNormalizerSpec = 3 };
enum PieceField { kScore = 2, kType = 3 };
enum PieceType { kNormal = 1, kUserDefined = 4 };
enum TrainerField { kModelType = 3, kWhitespaceAsSuffix = 24, kByteFallback = 35 };
enum NormalizerField {
  kName = 1,
  kCharacterMap = 2,
  kAddDummyPrefix = 3,
  kRemoveExtraWhitespace = 4,
  kEscapeWhitespace = 5
};
constexpr uint64_t kUnigram = 1;
constexpr std::string_view kSource = "the SentencePiece model";

std::string_view bytes_of(std::string_view message, uint64_t number) {
  return protobuf::find_field(message, number, kSource).value_or(protobuf::Field{}).bytes;
}

uint64_t integer_of(std::string_view message, uint64_t number, uint64_t fallback) {
  const auto field = protobuf::find_field(message, number, kSource);
  return field ? field->integer : fallback;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < group.size(); ++i) bits |= static_cast<uint8_t>(group[i]) << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) text += i <= group.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

SortedJson replace(const char* kind, const char* pattern, const char* content) {
  return {{"type", "Replace"}, {"pattern", {{kind, pattern}}}, {"content", content}};
}

SortedJson normalizers(const Splitter& model) {
  const std::string_view spec = bytes_of(model.serialized, kNormalizerSpec);
  SortedJson steps = SortedJson::array();
  if (model.normalization == kSplitNames) steps = split_names_steps();
  if (model.normalization == "contracode") {
    steps.push_back(replace("String", "\n", " [EOL]"));
    steps.push_back(replace("Regex", "[ \t]+", " "));
  }
  if (model.normalization == kNamesAlike) {
    for (const auto& [pattern, content] : names_alike_replacements())
      steps.push_back(replace("Regex", pattern.c_str(), content.c_str()));
  }
  if (const std::string_view map = bytes_of(spec, kCharacterMap); !map.empty()) {
    steps.push_back({{"type", "Precompiled"}, {"precompiled_charsmap", base64(map)}});
  }
  if (integer_of(spec, kRemoveExtraWhitespace, 1) != 0) {
    steps.push_back(replace("Regex", " {2,}", " "));
    steps.push_back(replace("Regex", "\\A | \\z", ""));
  }
  if (integer_of(spec, kAddDummyPrefix, 1) != 0) steps.push_back({{"type", "Prepend"}, {"prepend", " "}});
  if (integer_of(spec, kEscapeWhitespace, 1) != 0) steps.push_back(replace("String", " ", "\u2581"));
  return steps;
}

/// The message of each piece. As in SentencePiece, a field of that number that is no message is passed over.
std::vector<std::string_view> piece_messages(std::string_view model) {
  std::vector<std::string_view> messages;
  while (const auto field = protobuf::take_field(model, kSource)) {
    if (field->number == kPieces && field->sized) messages.push_back(field->bytes);
  }
  return messages;
}

SortedJson scored_pieces(const Splitter& model) {
  constexpr double kAlways = -0.1;  // what SentencePiece scores a piece that the user defined
  constexpr double kNever = -1e4;   // so that text such as "<s>" stays text
  SortedJson scored = SortedJson::array();
  for (const std::string_view piece : piece_messages(model.serialized)) {
    float score = 0;
    if (const auto bytes = bytes_of(piece, kScore); bytes.size() == sizeof score) {
      std::memcpy(&score, bytes.data(), sizeof score);
    }
    const uint64_t type = integer_of(piece, kType, kNormal);
    scored.push_back(SortedJson::array({model.pieces.at(scored.size()), type == kNormal        ? score
                                                                        : type == kUserDefined ? kAlways
                                                                                               : kNever}));
  }
  return scored;
}

}  // namespace

std::string_view normalizer_name(std::string_view model) { return bytes_of(bytes_of(model, kNormalizerSpec), kName); }

/// Of a field that stands twice, the last value counts.
std::string with_normalizer_name(const std::string& model, std::string_view name) {
  return model +
         protobuf::bytes(kNormalizerSpec, std::string(bytes_of(model, kNormalizerSpec)) + protobuf::bytes(kName, name));
}

void round_scores(std::string& model) {
  constexpr float kSteps = 1024;
  for (const std::string_view piece : piece_messages(model)) {
    float score = 0;
    const std::string_view bytes = bytes_of(piece, kScore);
    if (bytes.size() != sizeof score) continue;
    std::memcpy(&score, bytes.data(), sizeof score);
    score = std::round(score * kSteps) / kSteps;
    std::memcpy(&model[bytes.data() - model.data()], &score, sizeof score);
  }
}

std::string unigram_json(const Splitter& model) {
  const std::string_view trainer = bytes_of(model.serialized, kTrainerSpec);
  if (integer_of(trainer, kModelType, kUnigram) != kUnigram || integer_of(trainer, kWhitespaceAsSuffix, 0) != 0) {
    return "";
  }
  SortedJson document = empty_tokenizer_json();
  document["normalizer"] = {{"type", "Sequence"}, {"normalizers", normalizers(model)}};
  document["model"] = {{"type", "Unigram"},
                       {"unk_id", model.roles.unknown},
                       {"byte_fallback", integer_of(trainer, kByteFallback, 0) != 0},
                       {"vocab", scored_pieces(model)}};
  document["post_processor"] = marker_template(model.roles, model.pieces);
  document["decoder"] = {
      {"type", "Sequence"},
      {"decoders", {replace("String", "\u2581", " "), {{"type", "ByteFallback"}}, {{"type", "Fuse"}}}}};
  return document.dump(-1, ' ', /*ensure_ascii=*/false, SortedJson::error_handler_t::replace);
}

}  // namespace cognate::tokenize
