#include "tasks/types/typed_code.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "base/text.h"
#include "syntax/tree.h"
#include "tasks/finetune/finetuning.h"
#include "tasks/types/spec.h"
#include "tasks/types/token_layout.h"

namespace cognate::tasks {
namespace {

using Words = std::vector<std::string_view>;
constexpr std::string_view kNoLabel = "O";
constexpr std::string_view kToPredict = "?";

Words split_at_blanks(std::string_view text) {
  Words words;
  for (text = trimmed(text); !text.empty(); text = trimmed(text.substr(words.back().size()))) {
    words.push_back(text.substr(0, text.find_first_of(" \t")));
  }
  return words;
}

/// In training, a long line becomes several records, so that an epoch takes in all its labels.
data::Items make_typed_records(const data::Record& line, const Words& tokens, const Words& labels, data::Use use) {
  constexpr size_t kTokensEach = 400;
  const Words gaps = lay_out_tokens(tokens);
  const data::Record blank{
      .file = {}, .line = line.line, .fields = {{"group", {to_hex(line.programs_hash())}}, {"code", {""}}}};
  data::Items records;
  std::string lead;
  size_t start = 0;
  bool open = false;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (use == data::Use::kTraining && i - start >= kTokensEach && gaps[i].starts_with('\n')) {
      start = i;
      open = false;
      lead.clear();
    } else {
      lead += gaps[i];
    }
    if (labels[i] == kNoLabel) {
      lead += tokens[i];
      continue;
    }
    if (!std::exchange(open, true)) records.emplace_back(blank);
    auto& fields = std::get<data::Record>(records.back()).fields;
    fields["code"].front().append(lead).append(tokens[i]);
    fields["leads"].push_back(std::exchange(lead, {}));
    fields["names"].emplace_back(tokens[i]);
    fields["labels"].emplace_back(labels[i]);
  }
  if (records.empty())
    records.emplace_back(use == data::Use::kPredicting ? data::Item(blank) : data::Skipped{"unlabelled line"});
  return records;
}

/// As DeepTyper writes code: no comments, and one value for all strings, numbers and templates.
data::Items type_source(const data::Record& record) {
  const syntax::Language* language = syntax::language_named(record.text("language"));
  if (!syntax::is_any(language == nullptr ? record.text("language") : language->name,
                      {"", "javascript", "typescript", "tsx"})) {
    return {data::Skipped{"non-JavaScript input"}};
  }
  const std::string_view code = record.text("code");
  const auto parsed =
      language == nullptr ? syntax::Tree::parse_any(code) : syntax::Tree::parse_fragment(code, *language);
  if (const auto* failure = std::get_if<syntax::ParseFailure>(&parsed))
    return {data::Broken{record.line, failure->reason}};
  const auto& tree = std::get<syntax::Tree>(parsed);
  Words tokens;
  Words labels;
  std::vector<std::string> lines;  // of the names
  int64_t line = 1;
  size_t counted = tree.source_start();
  for (syntax::NodeId node = 1; node < tree.size();) {
    const std::string_view type = tree.type(node);
    const bool named = tree[node].named;
    const std::string_view value = !named                      ? ""
                                   : type == "string"          ? "'s'"
                                   : type == "number"          ? "0"
                                   : type == "template_string" ? "`template`"
                                                               : "";
    const bool is_token =
        !value.empty() || tree.first_child(node) == syntax::kNoNode || tree.has(node, syntax::kAtom | syntax::kComment);
    const bool own = tree[node].start >= tree.source_start() && tree[node].end <= tree.source_end();
    if (is_token && own && !tree.has(node, syntax::kComment) && !tree.text(node).empty()) {
      tokens.push_back(value.empty() ? tree.text(node) : value);
      labels.push_back(type.ends_with("identifier") && type != "type_identifier" ? kToPredict : kNoLabel);
      line += std::ranges::count(tree.text().substr(counted, tree[node].start - counted), '\n');
      counted = tree[node].start;
      if (labels.back() == kToPredict) lines.push_back(std::to_string(line));
    }
    node = is_token ? tree[node].after : node + 1;
  }
  data::Items one = make_typed_records(record, tokens, labels, data::Use::kPredicting);
  std::get<data::Record>(one.front()).fields["lines"] = std::move(lines);
  return one;
}

}  // namespace

data::Items preprocess_typed(data::Record record, data::Use use) {
  keep_first_variant(record);
  const std::string_view line = record.text("code");
  const bool predicts = use == data::Use::kPredicting;
  if (!line.starts_with("<s>")) {
    return predicts ? type_source(record)
                    : data::Items{data::Broken{
                          record.line, "this is not a line of DeepTyper's: <s> tokens </s>, then a label for each"}};
  }
  const Words words = split_at_blanks(line);
  const auto end = std::ranges::find(words.rbegin(), words.rend(), "</s>").base();
  if (end - words.begin() < 2) return {data::Broken{record.line, "the line has no </s> after its tokens"}};
  const Words tokens(words.begin() + 1, end - 1);
  if (predicts && end == words.end()) {
    std::string code;
    for (const std::string_view token : tokens) code.append(token).push_back(' ');
    record.fields = {{"code", {code}}, {"language", {"typescript"}}};
    return type_source(record);
  }
  if (words.end() - end != end - words.begin()) {
    return {data::Broken{record.line, fmt::format("the line has {} tokens with <s> and </s>, but {} labels",
                                                  end - words.begin(), words.end() - end)}};
  }
  return make_typed_records(record, tokens, Words(end + 1, words.end() - 1), use);
}

std::vector<TypedWindow> cut_into_windows(const data::Record& record, const models::Description& description,
                                          double alpha, const Random& random) {
  const tokenize::Roles& roles = description.tokenizer.roles();
  const int64_t markers = std::ssize(roles.before) + std::ssize(roles.after);
  const int64_t room = std::max<int64_t>(1, description.max_length - markers);
  Random draws = random;
  const auto pieces_of = [&](std::string_view text, int64_t most) {
    const data::Tokens ids = description.tokenizer.sample(text, most + markers, alpha, Random(draws.next())).ids;
    if (text.empty()) return data::Tokens();  // not the filler
    return data::Tokens(ids.begin() + std::ssize(roles.before), ids.end() - std::ssize(roles.after));
  };
  std::vector<TypedWindow> windows;
  for (size_t i = 0; i < record.values("names").size(); ++i) {
    // A space belongs to the piece after it.
    const std::string_view lead = record.values("leads")[i];
    const size_t spaces = lead.ends_with(' ') ? 1 : 0;
    const data::Tokens before = pieces_of(lead.substr(0, lead.size() - spaces), 4 * std::ssize(lead));
    data::Tokens name = pieces_of(std::string(spaces, ' ') + record.values("names")[i], room);
    if (name.empty()) name = {std::max(roles.unknown, 0)};
    const int64_t kept = std::min(std::ssize(before), room - std::ssize(name));
    if (windows.empty() || std::ssize(windows.back().ids) - std::ssize(roles.before) + kept + std::ssize(name) > room) {
      windows.push_back({roles.before, {}});
    }
    data::Tokens& ids = windows.back().ids;
    ids.insert(ids.end(), before.end() - kept, before.end());
    windows.back().names.push_back(
        {static_cast<int32_t>(ids.size()), static_cast<int32_t>(ids.size() + name.size()), static_cast<int32_t>(i)});
    ids.insert(ids.end(), name.begin(), name.end());
  }
  for (TypedWindow& window : windows) window.ids.insert(window.ids.end(), roles.after.begin(), roles.after.end());
  return windows;
}

std::vector<std::string> collect_types(const data::RecordStore& corpus) {
  constexpr size_t kMostCollected = 12'000;
  Tally counts;
  for (uint64_t id = 0; id < corpus.wait_for(data::ExampleOrder::kFirstWindow); ++id) {
    const data::Record record = corpus.at(id);
    for (const std::string& label : record.values("labels")) ++counts[label];
  }
  std::vector<std::string> types;
  for (const auto& entry : counts) types.push_back(entry.first);
  std::ranges::stable_sort(types, std::greater(), [&](const std::string& type) { return counts[type]; });
  types.resize(std::min(types.size(), kMostCollected));
  return types;
}

}  // namespace cognate::tasks
