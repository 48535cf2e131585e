#include "tasks/generation/hidden_names.h"

#include <deque>
#include <sstream>

#include "base/text.h"
#include "metrics/overlap.h"
#include "tasks/generation/outputs.h"
#include "tasks/generation/windows.h"
#include "tasks/scoring/similarity.h"

namespace cognate::tasks {
namespace {

/// Of a short text, without the markers.
data::Tokens bare_pieces(const tokenize::Tokenizer& tokenizer, std::string_view text) {
  constexpr int64_t kRoom = 256;
  const data::Tokens ids = tokenizer.encode(text, kRoom).ids;
  return {ids.begin() + std::ssize(tokenizer.roles().before), ids.end() - std::ssize(tokenizer.roles().after)};
}

/// One for each placeholder, with an input that shows it.
class Questions {
 public:
  explicit Questions(const Evaluation& evaluation) : evaluation_(evaluation), model_(evaluation.model) {}

  void add(const augment::Obfuscation& hidden, std::string_view language) {
    const models::Description& description = model_.description();
    const auto encode = [&](std::string_view text) {
      return description.encode(as_decoder_reads(model_, std::string(text), language), language,
                                description.max_length);
    };
    tokenize::Encoded start = encode(hidden.code);
    const size_t first = sources_.size();
    const data::Tokens& whole = inputs_.emplace_back(std::move(start.ids));
    const int32_t output = usual_output_language(model_, language);
    for (const auto& name : hidden.names) {
      sources_.emplace_back(whole);
      openings_.push_back({output, bare_pieces(description.tokenizer, name.placeholder)});
    }
    if (!start.truncated) return;
    ++evaluation_.tally["truncated"];
    const NameWindows windows(hidden, description.max_length,
                              [&](std::string_view text) { return !encode(text).truncated; });
    const std::vector<bool> shown = windows.shown_in(hidden.code);
    for (size_t name = 0; name < shown.size(); ++name) {
      if (!shown[name]) sources_[first + name] = inputs_.emplace_back(encode(windows.around(name)).ids);
    }
  }

  /// In the order of the placeholders.
  std::vector<std::string> answers() const {
    const tokenize::Tokenizer& tokenizer = model_.description().tokenizer;
    infer::SearchSettings settings = search_settings(evaluation_, /*translates=*/false);
    settings.other_end = bare_pieces(tokenizer, "a |").back();
    std::vector<std::string> names;
    for (const infer::Hypothesis& best : infer::beam_search(model_, sources_, settings, openings_)) {
      const std::string text = infer::decode_output(tokenizer, best.ids);
      names.emplace_back(trimmed(text.substr(0, text.find('|'))));
    }
    return names;
  }

 private:
  const Evaluation& evaluation_;
  const models::Model& model_;
  std::deque<data::Tokens> inputs_;
  std::vector<std::span<const int32_t>> sources_;  // in `inputs_`
  std::vector<infer::Opening> openings_;
};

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

std::vector<std::string> ask_one_by_one(const Evaluation& evaluation, std::span<const augment::Obfuscation> hidden) {
  const auto [first, end] = share_of(hidden.size(), evaluation.group);
  Questions questions(evaluation);
  for (size_t i = first; i < end; ++i) questions.add(hidden[i], evaluation.records[i].text("language"));
  const std::vector<std::string> answers = questions.answers();
  auto answer = answers.begin();
  std::vector<std::string> lines;
  for (const augment::Obfuscation& one : hidden.subspan(first, end - first)) {
    std::string& line = lines.emplace_back();
    for (const auto& name : one.names)
      line += fmt::format("{}{} {}", line.empty() ? "" : " | ", name.placeholder, *answer++);
  }
  return gather_texts(evaluation.group, lines);
}

}  // namespace cognate::tasks
