#include "data/pairs/pair_maker.h"

#include <algorithm>

#include "base/text.h"
#include "data/pairs/prose.h"
#include "syntax/language.h"
#include "syntax/outline/outline.h"

namespace cognate::data {
namespace {

std::string with_name_hidden(std::string_view code, std::string_view name) {
  std::string hidden;
  size_t done = 0;
  for (const std::string_view word : syntax::words_of(code)) {
    if (word != name) continue;
    hidden.append(code.substr(done, word.data() - code.data() - done)).append("f");
    done = word.data() - code.data() + word.size();
  }
  return hidden.append(code.substr(done));
}

/// Without its name, a shorter function could be anything.
bool has_telling_body(std::string_view code) {
  constexpr size_t kLeastWords = 8;
  return syntax::words_of(code).size() >= kLeastWords;
}

Record as_pair(Record function, std::string_view kind, std::string text) {
  function.fields["kind"] = {std::string(kind)};
  function.fields["docstring"] = {std::move(text)};
  return function;
}

bool is_generated_file(const std::string& path) {
  constexpr size_t kHeadBytes = 2000;
  return is_generated(decode_text(InputStream(path).peek().substr(0, kHeadBytes)));
}

}  // namespace

/// Takes a source file whole, since a commit goes to one of its functions; and rows one by one.
class PairMaker::Reader final : public FileReader {
 public:
  Reader(PairMaker& maker, const CorpusFile& file, std::unique_ptr<FileReader> functions)
      : maker_(maker), path_(file.path), reads_rows_(file.language.empty()), functions_(std::move(functions)) {}

 private:
  bool read_more(Items& items) override {
    std::vector<Record> records;
    for (std::optional<Item> item;
         (!reads_rows_ || records.size() + items.size() == 0) && (item = functions_->next());) {
      if (auto* record = std::get_if<Record>(&*item)) {
        records.push_back(std::move(*record));
      } else {
        items.push_back(std::move(*item));
      }
    }
    if (records.empty()) return !items.empty();
    if (!reads_rows_ && is_generated_file(path_)) {
      items.emplace_back(Skipped{"generated file"});
      return true;
    }
    const std::vector<std::string> commits = maker_.commit_queries(reads_rows_ ? "" : path_, records);
    for (size_t i = 0; i < records.size(); ++i) maker_.add_pairs(std::move(records[i]), commits[i], reads_rows_, items);
    return true;
  }

  PairMaker& maker_;
  std::string path_;
  bool reads_rows_;
  std::unique_ptr<FileReader> functions_;
};

std::unique_ptr<FileReader> PairMaker::open(const CorpusFile& file, std::unique_ptr<FileReader> functions) {
  return std::make_unique<Reader>(*this, file, std::move(functions));
}

bool PairMaker::makes(std::string_view kind) const { return std::ranges::count(kinds_, kind) > 0; }

std::vector<std::string> PairMaker::commit_queries(const std::string& file, std::span<const Record> functions) {
  const fs::path repository = makes("commits") && !file.empty() ? repository_of(file) : "";
  if (repository.empty()) return std::vector<std::string>(functions.size());
  return histories_.try_emplace(repository, repository).first->second.describe(file, functions);
}

void PairMaker::add_pairs(Record function, const std::string& from_commit, bool is_row, Items& items) const {
  if (auto variants = function.fields.extract("variants")) function.fields["code"] = {variants.mapped().front()};
  const std::string name(function.text("name"));
  const std::string doc(function.text("docstring"));
  const std::string_view language = function.text("language");
  // A row that was mined keeps its kind.
  const std::string kind(function.text("kind").empty() ? "docs" : function.text("kind"));
  const bool is_split_from_file = !is_row || function.fields.contains("qualified_name");
  const std::string text = is_split_from_file ? query_from_doc(doc, name, language) : doc;
  const bool describes = !is_blank(text) && !is_boilerplate(text) && !(is_split_from_file && is_no_sentence(text));
  std::string& code = function.fields["code"].front();
  code = syntax::without_description(code, syntax::language_named(language), doc);

  const size_t before = items.size();
  if (describes && makes(kind)) items.emplace_back(as_pair(function, kind, text));
  if (!from_commit.empty()) items.emplace_back(as_pair(function, "commits", from_commit));
  const bool needs_name = makes("names") && !(describes && makes(kind)) && has_telling_body(code);
  if (const std::string words = needs_name ? query_from_name(name) : ""; !words.empty()) {
    code = with_name_hidden(code, name);
    items.emplace_back(as_pair(function, "names", words));
  }
  if (items.size() > before) return;
  items.emplace_back(Skipped{describes     ? "function with another kind of text"
                             : doc.empty() ? "undocumented function"
                                           : "boilerplate comment"});
}

}  // namespace cognate::data
