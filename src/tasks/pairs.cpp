#include "tasks/pairs.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "tasks/partner_scores.h"

namespace cognate::tasks {

namespace {

constexpr uint64_t kRecordsLendingNames = 2000;
constexpr size_t kMostNames = 100'000;

augment::Augmenter augmenter_for(const data::Record& record, const augment::AugmentOptions& options) {
  const std::string_view named = record.text("language");
  return {record.text("code"), named.empty() ? &syntax::default_language() : syntax::language_named(named), options};
}

}  // namespace

Pairs::Pairs(const models::Model& model, const data::DataOptions& data, const augment::AugmentOptions& augment,
             const data::RecordStore& corpus)
    : model_(model), augment_(augment), subword_alpha_(data.subword_alpha), shuffle_(data.shuffle) {
  const uint64_t available = corpus.wait_for(data::ExampleOrder::kFirstWindow);
  const uint64_t lenders = std::min(available, kRecordsLendingNames);
  for (uint64_t i = 0; i < lenders && names_.size() < kMostNames; ++i) {
    const data::Record record = corpus.at(i * available / lenders);
    std::ranges::move(augmenter_for(record, augment_).variable_names(), std::back_inserter(names_));
  }
}

Pairs::Texts Pairs::pick(std::span<const std::string> variants, Random random) const {
  size_t first = random.below(variants.size());
  std::vector<size_t> others;
  for (size_t i = 0; i < variants.size(); ++i) {
    if (variants[i] != variants[first]) others.push_back(i);
  }
  size_t second = others.empty() ? first : random.pick(others);
  if (!shuffle_ && first > second) std::swap(first, second);
  return {variants[first], variants[second]};
}

Pairs::Texts Pairs::make(const data::Record& record, const Random& random, Tally& tally) const {
  if (const auto variants = record.values("variants"); !variants.empty()) return pick(variants, random.with("pick"));

  const augment::Augmenter augmenter = augmenter_for(record, augment_);
  ++tally["augmented"];
  if (!augmenter.parsed()) ++tally["unparsed"];

  constexpr int kTries = 4;
  Texts texts{augmenter.variant(random.with(0), names_, tally), {}};
  Tally counts;
  for (int attempt = 1; attempt == 1 || (attempt <= kTries && texts[1] == texts[0]); ++attempt) {
    counts.clear();
    texts[1] = augmenter.variant(random.with(attempt), names_, counts);
  }
  add_to(tally, counts);
  return texts;
}

data::Example Pairs::prepare(const data::Record& record, const Random& random, int64_t views) const {
  const models::Description& description = model_.description();
  data::Example example{.identity = record.programs_hash(), .views = {}, .tally = {{"pairs", 1}}};
  const Texts texts = make(record, random, example.tally);
  if (texts[0] == texts[1]) ++example.tally["identical"];
  for (int64_t view = 0; view < views; ++view) {
    auto encoded = description.tokenizer.sample(texts[view], description.max_length, subword_alpha_,
                                                random.with("subwords").with(view));
    if (encoded.truncated) ++example.tally["truncated"];
    example.views.push_back(std::move(encoded.ids));
  }
  return example;
}

Scores Pairs::evaluate(std::span<const data::Record> records, const distributed::Group& group) const {
  if (records.size() < 2) return {};
  std::vector<std::string> programs;
  Tally unused;
  for (const data::Record& record : records) {
    std::ranges::move(make(record, Random(record.programs_hash()), unused), std::back_inserter(programs));
  }
  return score_partners(model_, programs, group);
}

std::vector<std::string> Pairs::describe(const Tally& tally, int64_t views) const {
  const int64_t pairs = count_of(tally, "pairs");
  const std::string made =
      views == 1 ? "examples" : fmt::format("pairs: {} had the same text twice", count_of(tally, "identical"));
  std::vector<std::string> lines{fmt::format("{} {}; {} of {} views were truncated at {} tokens", pairs, made,
                                             count_of(tally, "truncated"), views * pairs,
                                             model_.description().max_length)};
  const std::string transforms = augment::describe_transform_counts(augment_, tally);
  if (count_of(tally, "augmented") == 0 || transforms.empty()) return lines;
  lines.push_back("transforms fired/tried: " + transforms);
  if (const int64_t unparsed = count_of(tally, "unparsed"); unparsed > 0) {
    lines.push_back(
        fmt::format("{} of {} examples did not parse or are in another language, and got only the transforms "
                    "on text",
                    unparsed, count_of(tally, "augmented")));
  }
  return lines;
}

}  // namespace cognate::tasks
