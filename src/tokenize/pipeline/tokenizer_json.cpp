// Hugging Face's tokenizer.json: added tokens, normalizers, pre-tokenizers, a model of words, and markers.

#include <algorithm>

#include "tokenize/codegen/codegen_tokenizer.h"
#include "tokenize/pipeline/added_tokens.h"
#include "tokenize/pipeline/steps.h"
#include "tokenize/split_names.h"
#include "tokenize/unicode.h"
#include "tokenize/vocabulary_files.h"

namespace cognate::tokenize {
namespace {

constexpr int64_t kMaxIds = 1 << 22;

/// Early files do not name it.
std::string model_type(const SortedJson& model) {
  return value_or<std::string>(model, "type",
                               model.contains("merges")                     ? "BPE"
                               : model.contains("max_input_chars_per_word") ? "WordPiece"
                               : model.contains("unk_id")                   ? "Unigram"
                                                                            : "WordLevel");
}

class Pipeline final : public Splitter {
 public:
  explicit Pipeline(SortedJson document) {
    if (!document.contains("model")) throw Unsupported("a JSON file with no \"model\"");
    read_model(document.at("model"), document["pre_tokenizer"]);
    normalization = splits_names(document["normalizer"]) ? kSplitNames : "tokenizer.json";
    normalizers_ = read_normalizers(document["normalizer"]);
    pre_tokenizer_ = read_pre_tokenizer(document["pre_tokenizer"]);
    for (const SortedJson& token : document["added_tokens"]) read_added_token(token);
    for (const SortedJson* step : list_steps(document["post_processor"], "processors")) read_markers(*step);
    // UniXcoder works as an encoder when its input starts with this mode.
    if (const int32_t mode = find({"<encoder-only>"}); mode >= 0 && roles.before.size() == 1 && !roles.after.empty()) {
      roles.before.insert(roles.before.end(), {mode, roles.after[0]});
      document["post_processor"] = marker_template(roles, pieces);
    }
    roles.pad = find({"<pad>", "[PAD]"});
    roles.unknown = find({value_or<std::string>(document["model"], "unk_token", "<unk>"), "[UNK]"});
    roles.mask = find({"<mask>", "[MASK]"});
    for (const auto& ids : {roles.before, roles.after, {roles.pad, roles.unknown, roles.mask}}) {
      for (const int32_t id : ids) {
        if (id >= 0) special[id] = true;
      }
    }
    // The model that carries a tokenizer has the length, and nothing is padded.
    document["truncation"] = document["padding"] = nullptr;
    serialized = document.dump();
  }

  void split(std::string_view text, Pieces& into) const override {
    const WordSink take_word = [&](std::string_view word) {
      words_->split(word, into);
      return !into.full();
    };
    const bool ascii = std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; });
    const std::string repaired = ascii ? "" : unicode::encode(unicode::decode(text));
    raw_tokens_.split(ascii ? text : repaired, into, [&](std::string_view raw) {
      normal_tokens_.split(normalize(raw), into, [&](std::string_view rest) { pre_tokenizer_(rest, take_word); });
    });
  }

  void append_text(int32_t id, std::string& text) const override {
    if (!special[id]) words_->append_text(pieces[id], text);
  }

  std::string to_json() const override { return serialized; }

 private:
  std::string normalize(std::string_view text) const {
    if (normalizers_.empty()) return std::string(text);
    std::u32string letters = unicode::decode(text);
    for (const Normalizer& step : normalizers_) letters = step(std::move(letters));
    return unicode::encode(letters);
  }

  int32_t find(std::initializer_list<std::string> names) const {
    for (const std::string& name : names) {
      for (const Vocabulary* ids : {&vocabulary_, &added_}) {
        if (const auto found = ids->find(name)) return *found;
      }
    }
    return -1;
  }

  int32_t add_piece(const std::string& piece, int64_t id) {
    if (id < 0 || id >= kMaxIds) throw Unsupported(fmt::format("the id {}, outside 0 to {},", id, kMaxIds - 1));
    pieces.resize(std::max<size_t>(pieces.size(), id + 1));
    special.resize(pieces.size());
    pieces[id] = piece;
    return static_cast<int32_t>(id);
  }

  void read_model(const SortedJson& model, const SortedJson& pre_tokenizer) {
    const std::string type = model_type(model);
    if (type != "BPE" && type != "WordPiece") throw Unsupported("the model type " + type);
    const auto steps = list_steps(pre_tokenizer, "pretokenizers");
    const auto bytes = std::ranges::find_if(steps, [](const auto* step) { return step->at("type") == "ByteLevel"; });
    if (type == "BPE" && steps.end() - bytes != 1) {
      read_pre_tokenizer(pre_tokenizer);  // which names what it does not know
      throw Unsupported("BPE whose last pre-tokenizer is not ByteLevel");
    }
    if (type != "BPE" && bytes != steps.end()) throw Unsupported("WordPiece with the pre-tokenizer ByteLevel");
    for (const auto& [piece, id] : model.at("vocab").get_ref<const SortedJson::object_t&>()) {
      vocabulary_.add(piece, add_piece(piece, id.get<int64_t>()));
    }
    if (pieces.empty()) throw Unsupported("an empty vocabulary");
    kind = type == "BPE" ? "bpe" : "wordpiece";
    words_ = (type == "BPE" ? read_bpe : read_word_piece)(model, vocabulary_);
  }

  /// As in the library, one that is new gets the next free id, whichever the file states.
  void read_added_token(const SortedJson& token) {
    const auto content = token.at("content").get<std::string>();
    if (content.empty()) return;
    if (find({content}) < 0) added_.add(content, add_piece(content, vocabulary_.size() + added_.size()));
    const int32_t id = find({content});
    special[id] = value_or(token, "special", false);
    const bool normal = value_or(token, "normalized", !special[id]);
    (normal ? normal_tokens_ : raw_tokens_)
        .add({normal ? normalize(content) : content, id, value_or(token, "single_word", false),
              value_or(token, "lstrip", false), value_or(token, "rstrip", false)});
  }

  void read_markers(const SortedJson& step) {
    const auto add = [&](std::vector<int32_t>& ids, const SortedJson& id) {
      if (!id.is_number_unsigned() || id >= pieces.size()) throw Unsupported("a marker outside the vocabulary");
      ids.push_back(id.get<int32_t>());
    };
    const auto type = step.at("type").get<std::string>();
    if (type == "ByteLevel") return;  // it changes only offsets
    if (!roles.before.empty() || !roles.after.empty()) throw Unsupported("a second post-processor that adds markers");
    if (type == "RobertaProcessing" || type == "BertProcessing") {
      add(roles.before, step.at("cls").at(1));
      add(roles.after, step.at("sep").at(1));
      return;
    }
    if (type != "TemplateProcessing") throw Unsupported("the post-processor " + type);
    int texts = 0;
    for (const SortedJson& part : step.at("single")) {
      const SortedJson& fields = part.at(part.contains("Sequence") ? "Sequence" : "SpecialToken");
      if (fields.at("type_id") != 0) throw Unsupported("a template with a token type other than 0");
      if (part.contains("Sequence")) {
        ++texts;
        continue;
      }
      for (const SortedJson& id : step.at("special_tokens").at(fields.at("id").get<std::string>()).at("ids")) {
        add(texts == 0 ? roles.before : roles.after, id);
      }
    }
    if (texts != 1) throw Unsupported("a template that does not hold the text once");
  }

  Vocabulary vocabulary_;
  Vocabulary added_;  // those that are not in the other
  AddedTokens raw_tokens_;
  AddedTokens normal_tokens_;  // found after normalising
  std::vector<Normalizer> normalizers_;
  PreTokenizer pre_tokenizer_;
  std::unique_ptr<WordModel> words_;
};

}  // namespace

std::shared_ptr<const Splitter> read_tokenizer_json(std::string_view text, const std::string& source) {
  try {
    return with_json<SortedJson>(text, source, [&](SortedJson document) -> std::shared_ptr<const Splitter> {
      if (is_codegen_tokenizer(document)) return read_codegen_tokenizer(document, source);
      return std::make_shared<Pipeline>(std::move(document));
    });
  } catch (const Unsupported& feature) {
    throw InputError("{}: {} is not supported; use byte-level BPE, WordPiece or a SentencePiece .model file",
                     printable(source), printable(feature.what()));
  }
}

}  // namespace cognate::tokenize
