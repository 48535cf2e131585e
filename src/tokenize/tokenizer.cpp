#include "tokenize/tokenizer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/json.h"
#include "base/wrong_file.h"
#include "tokenize/splitter.h"
#include "tokenize/vocabulary_files.h"

namespace cognate::tokenize {
namespace {

/// A SentencePiece model starts with a line feed too, and then a small length.
bool looks_like_json(std::string_view bytes) {
  const std::string head = decode_text(bytes.substr(0, 64));
  const size_t first = head.find_first_not_of(" \t\r\n");
  return first != std::string::npos && head[first] == '{';
}

std::optional<fs::path> find_in(const fs::path& folder) {
  for (const char* name : {"tokenizer.model", "tokenizer.json", "vocab.json", "vocab.txt"}) {
    if (fs::is_regular_file(folder / name)) return folder / name;
  }
  return std::nullopt;
}

}  // namespace

Tokenizer::Tokenizer(std::string serialized, const std::string& source) {
  refuse_failed_download(serialized, source);
  splitter_ = looks_like_json(serialized) ? read_tokenizer_json(decode_text(serialized), source)
                                          : read_sentencepiece(std::move(serialized), source);
}

Tokenizer Tokenizer::load(const fs::path& path) {
  const std::optional<fs::path> file = fs::is_directory(path) ? find_in(path) : path;
  if (!file) {
    throw InputError("{} holds no tokenizer.json, vocab.json, vocab.txt or tokenizer.model; add the model's tokenizer",
                     printable(path.string()));
  }
  const std::string name = file->filename().string();
  if (name == "tokenizer.json") return {read_with_settings(*file), file->string()};
  const bool older = name == "vocab.json" || name == "vocab.txt";
  return {older ? convert_vocabulary_files(*file) : read_file(*file, kMaxTokenizerBytes), file->string()};
}

Encoded Tokenizer::sample(std::string_view text, int64_t max_length, double alpha, Random random,
                          std::string_view language) const {
  const Roles& markers = roles();
  const int64_t room = max_length - std::ssize(markers.after);
  if (room < std::ssize(markers.before)) {
    throw InputError("a maximum length of {} leaves no room for the tokenizer's own markers; raise it", max_length);
  }
  Pieces pieces{markers.before, static_cast<size_t>(room), alpha, random, language};
  splitter_->split(text, pieces);
  const bool truncated = pieces.cut || pieces.full();
  if (pieces.full()) pieces.ids.resize(room);
  pieces.ids.insert(pieces.ids.end(), markers.after.begin(), markers.after.end());
  if (pieces.ids.empty()) pieces.ids.push_back(filler());
  return {std::move(pieces.ids), truncated};
}

std::string Tokenizer::decode(std::span<const int32_t> ids, std::string_view language) const {
  std::string text;
  for (const int32_t id : ids) {
    if (id < 0 || id >= vocab_size()) throw InputError("id {} is outside the vocabulary of {}", id, vocab_size());
    splitter_->append_text(id, text);
  }
  return splitter_->lay_out(std::move(text), language);
}

int32_t Tokenizer::filler() const {
  const Roles& ids = roles();
  if (ids.pad >= 0 || ids.unknown >= 0) return ids.pad >= 0 ? ids.pad : ids.unknown;
  if (!ids.before.empty()) return ids.before.front();
  const std::vector<bool>& special = splitter_->special;
  return static_cast<int32_t>((std::find(special.begin(), special.end(), true) - special.begin()) %
                              std::ssize(special));
}

int64_t Tokenizer::vocab_size() const { return std::ssize(splitter_->pieces); }
const Roles& Tokenizer::roles() const { return splitter_->roles; }
bool Tokenizer::is_special(int32_t id) const { return splitter_->special.at(id); }
std::string Tokenizer::piece(int32_t id) const { return splitter_->pieces.at(id); }
std::string_view Tokenizer::kind() const { return splitter_->kind; }
std::string_view Tokenizer::normalization() const { return splitter_->normalization; }
const std::string& Tokenizer::serialized() const { return splitter_->serialized; }

std::optional<std::string> Tokenizer::to_json(int64_t max_length) const {
  const std::string text = splitter_->to_json();
  if (text.empty()) return std::nullopt;
  auto document = parse_json<SortedJson>(text, "tokenizer.json");
  document["truncation"] = {
      {"direction", "Right"}, {"max_length", max_length}, {"strategy", "LongestFirst"}, {"stride", 0}};
  return document.dump();
}

}  // namespace cognate::tokenize
