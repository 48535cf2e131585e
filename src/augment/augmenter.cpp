#include "augment/augmenter.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace cognate::augment {

AugmentOptions::AugmentOptions() {
  for (size_t i = 0; i < kTransforms.size(); ++i) probabilities[i] = kTransforms[i].default_probability;
}

void AugmentOptions::declare(Section section) {
  for (size_t i = 0; i < kTransforms.size(); ++i) {
    section.add(std::string(kTransforms[i].name), &probabilities[i], std::string(kTransforms[i].help)).range(0, 1);
  }
}

Augmenter::Augmenter(std::string_view code, const syntax::Language* language, const AugmentOptions& options)
    : code_(code), options_(options) {
  if (language == nullptr) return;
  auto parsed = syntax::Tree::parse_fragment(code, *language);
  if (auto* tree = std::get_if<syntax::Tree>(&parsed)) program_.emplace(std::move(*tree));
}

std::vector<std::string> Augmenter::variable_names() const {
  std::vector<std::string> names;
  if (!program_) return names;
  const auto is_plain = [](unsigned char letter) {
    return letter < 0x80 && (std::isalnum(letter) != 0 || letter == '_');
  };
  for (const syntax::Binding& binding : program_->bindings) {
    if (binding.renamable && std::ranges::all_of(binding.name, is_plain)) names.emplace_back(binding.name);
  }
  return names;
}

std::string Augmenter::variant(const Random& random, std::span<const std::string> other_names, Tally& tally) const {
  const auto try_transform = [&](size_t index, const auto& apply) {
    Random stream = random.with(kTransforms[index].name);
    if (!stream.chance(options_.probabilities[index])) return;
    ++tally[std::string(kTransforms[index].name) + (apply(stream) ? ".fired" : ".declined")];
  };

  std::optional<Draft> draft;
  if (program_) draft.emplace(*program_, other_names);
  for (size_t i = 0; i < kTransforms.size(); ++i) {
    if (kTransforms[i].on_draft == nullptr) continue;
    try_transform(i, [&](Random& stream) { return draft && kTransforms[i].on_draft(*draft, stream); });
  }
  std::string text = draft ? draft->render() : std::string(code_);
  for (size_t i = 0; i < kTransforms.size(); ++i) {
    if (kTransforms[i].on_text == nullptr) continue;
    try_transform(i, [&](Random& stream) { return kTransforms[i].on_text(text, stream); });
  }
  return text;
}

std::string describe_transform_counts(const AugmentOptions& options, const Tally& tally) {
  std::string text;
  for (size_t i = 0; i < kTransforms.size(); ++i) {
    if (options.probabilities[i] == 0) continue;
    const std::string name(kTransforms[i].name);
    const int64_t fired = count_of(tally, name + ".fired");
    text +=
        fmt::format("{}{} {}/{}", text.empty() ? "" : ", ", name, fired, fired + count_of(tally, name + ".declined"));
  }
  return text;
}

}  // namespace cognate::augment
