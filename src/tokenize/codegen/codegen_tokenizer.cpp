#include "tokenize/codegen/codegen_tokenizer.h"

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "syntax/language.h"
#include "tokenize/codegen/code_tokens.h"
#include "tokenize/pattern.h"
#include "tokenize/pipeline/steps.h"
#include "tokenize/unicode.h"

namespace cognate::tokenize {
namespace {

constexpr const char* kDictionaryKey = "codegen_dictionary";
constexpr std::string_view kEndOfWord = "</w>";
constexpr std::string_view kGoesOn = "@@";
constexpr std::string_view kRobertaSpace = "\u0120";
// Every dictionary starts with <s>, </s>, <pad>, <unk> and ten special words, of which the second is the mask.
constexpr int32_t kEndId = 1;
constexpr int32_t kPadId = 2;
constexpr int32_t kUnknownId = 3;
constexpr int32_t kMaskId = 5;
constexpr int32_t kSpecialIds = 14;

/// BPE never splits these.
bool is_reserved_word(std::string_view word) {
  static const Pattern reserved(R"(\A(?:(?:VAR|FUNC|CLASS)_[0-9]+|<special[0-9]+>)\z)");
  return reserved.find(word).has_value();
}

class FastBpe {
 public:
  explicit FastBpe(const SortedJson& merges) {
    for (const SortedJson& merge : merges) ranks_.emplace(merge.get<std::string>(), ranks_.size());
  }

  /// Makes the earliest-learnt merge at every place from the left, until none is possible.
  std::vector<std::string> split(std::string_view word, Pieces& into) const {
    std::vector<std::string> parts;
    for (; !word.empty(); word.remove_prefix(parts.back().size()))
      parts.emplace_back(word.substr(0, utf8_character_length(word)));
    parts.back() += kEndOfWord;
    while (const std::optional<size_t> best = best_pair(parts, into)) parts = merged(parts, *best);
    parts.back().resize(parts.back().size() - kEndOfWord.size());
    for (size_t i = 0; i + 1 < parts.size(); ++i) parts[i] += kGoesOn;
    return parts;
  }

 private:
  std::optional<size_t> best_pair(const std::vector<std::string>& parts, Pieces& into) const {
    std::optional<size_t> best;
    size_t lowest = SIZE_MAX;
    for (size_t i = 0; i + 1 < parts.size(); ++i) {
      const auto found = ranks_.find(parts[i] + ' ' + parts[i + 1]);
      if (found == ranks_.end() || found->second >= lowest || (into.alpha > 0 && into.random.chance(into.alpha)))
        continue;
      lowest = found->second;
      best = i;
    }
    return best;
  }

  static std::vector<std::string> merged(const std::vector<std::string>& parts, size_t pair) {
    std::vector<std::string> fewer;
    for (size_t i = 0; i < parts.size(); ++i) {
      fewer.push_back(parts[i]);
      if (i + 1 < parts.size() && parts[i] == parts[pair] && parts[i + 1] == parts[pair + 1])
        fewer.back() += parts[++i];
    }
    return fewer;
  }

  std::unordered_map<std::string, size_t> ranks_;
};

class CodeGenSplitter final : public Splitter {
 public:
  CodeGenSplitter(const SortedJson& document, const std::string& source)
      : keep_comments_(value_or(document, "keep_comments", false)) {
    document.at(kDictionaryKey).get_to(pieces);
    if (std::ssize(pieces) < kSpecialIds || pieces[kEndId] != "</s>" || pieces[kUnknownId] != "<unk>")
      throw Unsupported("a dictionary that does not start with CodeGen's special words");
    for (const std::string& piece : pieces) {
      ids_.add(piece, static_cast<int32_t>(special.size()));
      special.push_back(std::ssize(special) < kSpecialIds);
    }
    if (document.contains("roberta")) {
      roberta_.emplace(document["roberta"].dump(), source);
      for (int32_t id = 0; id < roberta_->vocab_size(); ++id) roberta_ids_.add(roberta_->piece(id), id);
    } else {
      fast_bpe_.emplace(document.at("fastbpe_codes"));
    }
    kind = normalization = kCodeGenKind;
    roles = {{kEndId}, {kEndId}, kPadId, kUnknownId, kMaskId};
    serialized = document.dump();
  }

  void split(std::string_view text, Pieces& into) const override {
    const std::string valid = unicode::encode(unicode::decode(text));
    bool is_first = true;
    for (const std::string& word : words_of_tokens(code_tokens(valid, into.language, keep_comments_))) {
      if (into.full()) return;
      const std::string kept = unicode::encode(unicode::decode(into.within_reach(word, ids_.longest_piece())));
      for (const std::string& piece : pieces_of(kept, std::exchange(is_first, false), into))
        into.ids.push_back(ids_.find(piece).value_or(kUnknownId));
    }
  }

  void append_text(int32_t id, std::string& text) const override {
    const std::string& piece = pieces[id];
    if (special[id] && id != kUnknownId) return;
    if (roberta_) {
      const auto theirs = roberta_ids_.find(piece);
      text += special[id] || !theirs ? piece : roberta_->decode({&*theirs, 1});
    } else {
      text += piece.ends_with(kGoesOn) ? piece.substr(0, piece.size() - kGoesOn.size()) : piece + ' ';
    }
  }

  std::string lay_out(std::string text, std::string_view language) const override {
    return lay_out_code(trimmed(text), language);
  }

  std::string to_json() const override { return ""; }

 private:
  std::vector<std::string> pieces_of(const std::string& word, bool is_first, Pieces& into) const {
    if (is_reserved_word(word)) {
      if (!roberta_ || is_first) return {word};
      return {std::string(kRobertaSpace), word};
    }
    if (!roberta_) return fast_bpe_.value().split(word, into);
    const std::vector<int32_t> ids =
        roberta_->sample(is_first ? word : ' ' + word, INT32_MAX, into.alpha, Random(into.random.next())).ids;
    std::vector<std::string> parts;
    for (size_t i = roberta_->roles().before.size(); i + roberta_->roles().after.size() < ids.size(); ++i)
      parts.push_back(roberta_->piece(ids[i]));
    return parts;
  }

  bool keep_comments_;
  Vocabulary ids_;
  std::optional<FastBpe> fast_bpe_;
  std::optional<Tokenizer> roberta_;
  Vocabulary roberta_ids_;
};

Tokenizer from_document(const SortedJson& document, const std::string& source) {
  return {document.dump(-1, ' ', /*ensure_ascii=*/false, SortedJson::error_handler_t::replace), source};
}

}  // namespace

std::optional<std::string> merge_of_codes_line(std::string_view line) {
  const std::vector<std::string_view> parts = syntax::split_list(line.substr(0, line.find_last_not_of(" \r") + 1));
  if (parts.size() != 3 || parts[2].find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  return fmt::format("{} {}", parts[0], parts[1]);
}

Tokenizer make_codegen_tokenizer(const std::vector<std::string>& words, const std::vector<std::string>& merges,
                                 const std::string& source) {
  return from_document({{kDictionaryKey, words}, {"fastbpe_codes", merges}}, source);
}

Tokenizer make_codegen_tokenizer(const std::vector<std::string>& words, const Tokenizer& roberta,
                                 const std::string& source) {
  if (roberta.kind() != "bpe")
    throw InputError("{} is no byte-level BPE, which this model needs; give hf:FacebookAI/roberta-base",
                     printable(source));
  return from_document({{kDictionaryKey, words}, {"roberta", SortedJson::parse(roberta.serialized())}}, source);
}

bool is_codegen_tokenizer(const SortedJson& document) { return document.contains(kDictionaryKey); }

std::shared_ptr<const Splitter> read_codegen_tokenizer(const SortedJson& document, const std::string& source) {
  return std::make_shared<CodeGenSplitter>(document, source);
}

}  // namespace cognate::tokenize
