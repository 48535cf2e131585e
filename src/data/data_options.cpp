#include "data/data_options.h"

#include <unordered_set>

#include "tokenize/trainer.h"

namespace cognate::data {

void DataOptions::declare(Section section) {
  section.add("train", &train, "The corpus: source folders or files, or JSON Lines, gzip or not. Required.").path();
  section.add("valid", &valid, "A held-out corpus, on which retrieval is measured.").path();
  section.add("valid_fraction", &valid_fraction, "Instead of `valid`, the share of `train` to hold out.")
      .range(0, 0.5)
      .fixed();
  section.add("language", &language, "The language of rows that name none. Without it they are taken as JavaScript.")
      .fixed();
  section.add("tokenizer", &tokenizer, "A SentencePiece model. Without one, one is trained on the corpus.")
      .path()
      .fixed();
  section.add("vocab_size", &vocab_size, "Pieces of the tokenizer that is trained when none is given; `auto` is 8,000.")
      .range(tokenize::kMinVocabSize, tokenize::kMaxVocabSize)
      .instead_of("tokenizer")
      .fixed();
  section.add("max_length", &max_length, "Tokens of a view, with `<s>` and `</s>`. The rest is cut off.")
      .range(3, kMaxLength);
  section.add("shuffle", &shuffle, "If false, examples and their variants come in file order.").fixed();
  section.add("subword_alpha", &subword_alpha, "Subword sampling: lower gives more and smaller pieces, but 0 is off.")
      .range(0, 100);
  section.add("workers", &workers, "Threads that prepare batches. They change no result.").range(0, 256);

  section.check({"train"}, [this]() -> std::string {
    return train.empty() ? "data.train is missing; give a source folder or a JSON Lines file" : "";
  });
  section.check({"valid_fraction", "valid"}, [this]() -> std::string {
    return valid_fraction > 0 && !valid.empty() ? "data.valid_fraction and data.valid are both given; keep one" : "";
  });
}

CorpusReader DataOptions::read_training_corpus() const {
  return {train, {.interleave = shuffle, .held_out_share = valid_fraction, .language = language}};
}

std::vector<Record> DataOptions::read_held_out(size_t count) const {
  std::vector<Record> records;
  if (valid.empty() && valid_fraction == 0) return records;
  CorpusReader reader(
      valid.empty() ? train : valid,
      {.interleave = true, .held_out_share = valid_fraction, .held_out = valid.empty(), .language = language});
  std::unordered_set<uint64_t> seen;
  while (records.size() < count) {
    auto record = reader.next();
    if (!record) break;
    if (seen.insert(record->programs_hash()).second) records.push_back(std::move(*record));
  }
  return records;
}

}  // namespace cognate::data
