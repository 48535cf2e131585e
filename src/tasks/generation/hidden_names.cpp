#include "tasks/generation/hidden_names.h"

#include <sstream>

#include "base/text.h"
#include "metrics/name_contexts.h"
#include "metrics/overlap.h"
#include "syntax/language.h"
#include "tasks/generation/outputs.h"

namespace cognate::tasks {
namespace {

/// Each once, in the order of their first uses.
std::vector<std::string_view> placeholders_in(std::string_view code) {
  std::vector<std::string_view> found;
  for (const std::string_view word : syntax::words_of(code)) {
    if (metrics::is_placeholder(word) && !syntax::is_listed(word, found)) found.push_back(word);
  }
  return found;
}

}  // namespace

std::string recovered_name(const std::string& output, const std::string& placeholder) {
  const std::vector<std::string> wanted = metrics::name_parts(placeholder);
  std::istringstream entries(output);
  for (std::string entry; std::getline(entries, entry, '|');) {
    const std::vector<std::string> parts = metrics::name_parts(entry);
    if (parts.size() < wanted.size() || !std::equal(wanted.begin(), wanted.end(), parts.begin())) continue;
    return entry.substr(entry.find(wanted.back()) + wanted.back().size());
  }
  return "";
}

bool shows_placeholder(const tokenize::Tokenizer& tokenizer, std::span<const int32_t> ids,
                       std::string_view placeholder) {
  data::Tokens plain(ids.begin(), ids.end());
  data::set_language(plain, 0);
  const std::vector<std::string> shown = metrics::name_parts(tokenizer.decode(plain));
  return !std::ranges::search(shown, metrics::name_parts(placeholder)).empty();
}

std::string_view from_first_use(std::string_view code, std::string_view placeholder) {
  constexpr int64_t kWordsBefore = 20;
  const std::vector<std::string_view> words = syntax::words_of(code);
  const int64_t use = std::ranges::find(words, placeholder) - words.begin();
  return use <= kWordsBefore ? code : code.substr(words[use - kWordsBefore].data() - code.data());
}

std::vector<std::string> write_dictionaries(const Evaluation& evaluation, std::span<const std::string> sources) {
  const models::Description& description = evaluation.model.description();
  if (!description.task.heads.contains(kOneByOneKey)) return generate(evaluation, sources);
  std::vector<Prompted> questions;
  std::vector<size_t> owners;
  for (size_t i = 0; i < sources.size(); ++i) {
    const std::string language(evaluation.records[i].text("language"));
    const tokenize::Encoded start = description.encode(sources[i], language, description.max_length);
    for (const std::string_view placeholder : placeholders_in(sources[i])) {
      const bool is_shown = !start.truncated || shows_placeholder(description.tokenizer, start.ids, placeholder);
      questions.push_back({std::string(is_shown ? sources[i] : from_first_use(sources[i], placeholder)), language,
                           usual_output_language(evaluation.model, language), std::string(placeholder)});
      owners.push_back(i);
    }
  }
  const std::vector<std::string> names = generate(evaluation, questions, /*translates=*/false);
  std::vector<std::string> lines(sources.size());
  for (size_t i = 0; i < names.size(); ++i) {
    std::string& line = lines[owners[i]];
    line += fmt::format("{}{} {}", line.empty() ? "" : " | ", questions[i].entry,
                        trimmed(names[i].substr(0, names[i].find('|'))));
  }
  return lines;
}

}  // namespace cognate::tasks
