#include "tokenize/pipeline/steps.h"

#include <algorithm>

#include "tokenize/pattern.h"
#include "tokenize/split_names.h"
#include "tokenize/unicode.h"

namespace cognate::tokenize {
namespace {

std::u32string normalize_as_bert(const std::u32string& text, bool clean, bool space_ideographs) {
  std::u32string normal;
  normal.reserve(text.size());
  for (const char32_t letter : text) {
    const bool layout = letter == '\t' || letter == '\n' || letter == '\r';
    if (clean && !layout && (letter == U'\ufffd' || unicode::is_control(letter))) continue;
    if (space_ideographs && unicode::is_ideograph(letter)) {
      normal += {' ', letter, ' '};
    } else {
      normal += clean && unicode::is_space(letter) ? ' ' : letter;
    }
  }
  return normal;
}

Normalizer read_normalizer(const SortedJson& step) {
  const auto type = step.at("type").get<std::string>();
  if (type == "Lowercase") return unicode::lower_case;
  if (type == "NFD" || type == "NFKD" || type == "NFC" || type == "NFKC") {
    return [compatible = type[2] == 'K', composed = type.back() == 'C'](const std::u32string& text) {
      const std::u32string parts = unicode::decompose(text, compatible);
      return composed ? unicode::compose(parts) : parts;
    };
  }
  if (type != "BertNormalizer") throw Unsupported("the normalizer " + type);
  const bool lower = value_or(step, "lowercase", true);
  return [lower, clean = value_or(step, "clean_text", true), strip = value_or(step, "strip_accents", lower),
          ideographs = value_or(step, "handle_chinese_chars", true)](std::u32string text) {
    text = normalize_as_bert(text, clean, ideographs);
    if (strip) {
      text = unicode::decompose(text, /*compatible=*/false);
      std::erase_if(text, unicode::is_nonspacing_mark);
    }
    return lower ? unicode::lower_case(text) : text;
  };
}

/// The matches are the words.
PreTokenizer matches_of(std::string_view expression) {
  return [pattern = Pattern(expression)](std::string_view text, const WordSink& sink) {
    while (const auto word = pattern.find(text)) {
      if (!sink(*word)) return false;
      text.remove_prefix(word->data() + word->size() - text.data());
    }
    return true;
  };
}

/// PCRE2's \s would also take U+180E, which Oniguruma's does not.
std::string with_unicode_spaces(std::string_view expression) {
  std::string written;
  for (size_t at = 0; at < expression.size(); ++at) {
    const std::string_view part = expression.substr(at, expression[at] == '\\' ? 2 : 1);
    if (part == R"(\w)" || part == R"(\W)" || part == R"(\b)")
      throw Unsupported(fmt::format("Split with {}", part));  // they differ too
    written += part == R"(\s)" ? R"(\p{White_Space})" : part == R"(\S)" ? R"(\P{White_Space})" : part;
    at += part.size() - 1;
  }
  return written;
}

/// The matches and the text between them are the words.
PreTokenizer read_split(const SortedJson& step) try {
  const auto behavior = step.at("behavior").get<std::string>();
  const bool keeps_matches_alone = behavior == "Removed" && value_or(step, "invert", false);
  if (behavior != "Isolated" && !keeps_matches_alone) throw Unsupported("Split with the behavior " + behavior);
  if (!step.at("pattern").contains("Regex")) throw Unsupported("Split by a string");
  const Pattern pattern(with_unicode_spaces(step.at("pattern").at("Regex").get<std::string>()));
  return [pattern, keeps_matches_alone](std::string_view text, const WordSink& sink) {
    for (size_t done = 0, from = 0; done < text.size();) {
      const std::string_view match = pattern.find(text, from).value_or(text.substr(text.size()));
      const size_t start = match.data() - text.data();
      if (start > done && !keeps_matches_alone && !sink(text.substr(done, start - done))) return false;
      if (!match.empty() && !sink(match)) return false;
      from = done = start + match.size();
      if (match.empty() && from < text.size()) from += utf8_character_length(text.substr(from));
    }
    return true;
  };
} catch (const std::invalid_argument&) {
  throw Unsupported("Split with a pattern that PCRE2 cannot read");
}

bool split_as_bert(std::string_view text, const WordSink& sink) {
  size_t start = 0;
  for (size_t at = 0; at < text.size();) {
    const size_t length = utf8_character_length(text.substr(at));
    const char32_t letter = length == 1 ? text[at] : unicode::decode(text.substr(at, length))[0];
    const bool alone = unicode::is_punctuation(letter);
    if (alone || unicode::is_space(letter)) {
      if (at > start && !sink(text.substr(start, at - start))) return false;
      if (alone && !sink(text.substr(at, length))) return false;
      start = at + length;
    }
    at += length;
  }
  return start == text.size() || sink(text.substr(start));
}

bool keep_whole(std::string_view text, const WordSink& sink) { return sink(text); }

PreTokenizer read_one_pre_tokenizer(const SortedJson& step) {
  const auto type = step.at("type").get<std::string>();
  if (type == "BertPreTokenizer") return split_as_bert;
  if (type == "Split") return read_split(step);
  if (type == "WhitespaceSplit") return matches_of(R"(\P{White_Space}+)");
  if (type == "Digits") return matches_of(value_or(step, "individual_digits", false) ? R"(\pN|\PN+)" : R"(\pN+|\PN+)");
  if (type != "ByteLevel") throw Unsupported("the pre-tokenizer " + type);
  // GPT-2's rule. PCRE2's \s would also take U+180E.
  PreTokenizer words = value_or(step, "use_regex", true)
                           ? matches_of(R"('(?:[stmd]|re|ve|ll)| ?\pL+| ?\pN+| ?[^\p{White_Space}\pL\pN]+)"
                                        R"(|\p{White_Space}+(?!\P{White_Space})|\p{White_Space}+)")
                           : keep_whole;
  if (!value_or(step, "add_prefix_space", true)) return words;
  return [words](std::string_view text, const WordSink& sink) {
    return text.starts_with(' ') ? words(text, sink) : words(" " + std::string(text), sink);
  };
}

}  // namespace

std::vector<const SortedJson*> list_steps(const SortedJson& step, const char* key) {
  constexpr size_t kMaxSteps = 64;
  if (step.is_null()) return {};
  if (step.at("type") != "Sequence") return {&step};
  std::vector<const SortedJson*> steps;
  for (const SortedJson& inner : step.at(key)) std::ranges::copy(list_steps(inner, key), std::back_inserter(steps));
  if (steps.size() > kMaxSteps) throw Unsupported(fmt::format("a sequence of over {} {}", kMaxSteps, key));
  return steps;
}

bool splits_names(const SortedJson& step) {
  const std::vector<const SortedJson*> steps = list_steps(step, "normalizers");
  const SortedJson& ours = split_names_steps();
  return steps.size() >= ours.size() && std::equal(ours.begin(), ours.end(), steps.begin(),
                                                   [](const auto& one, const auto* other) { return one == *other; });
}

std::vector<Normalizer> read_normalizers(const SortedJson& step) {
  std::vector<Normalizer> normalizers;
  const std::vector<const SortedJson*> steps = list_steps(step, "normalizers");
  std::span rest(steps);
  if (splits_names(step)) {
    normalizers.emplace_back(
        [](const std::u32string& text) { return unicode::decode(split_names(unicode::encode(text))); });
    rest = rest.subspan(split_names_steps().size());
  }
  for (const SortedJson* each : rest) normalizers.push_back(read_normalizer(*each));
  return normalizers;
}

PreTokenizer read_pre_tokenizer(const SortedJson& step) {
  PreTokenizer all;
  for (const SortedJson* each : list_steps(step, "pretokenizers")) {
    PreTokenizer next = read_one_pre_tokenizer(*each);
    all = !all ? next : [all, next](std::string_view text, const WordSink& sink) {
      return all(text, [&](std::string_view word) { return next(word, sink); });
    };
  }
  return all ? all : keep_whole;
}

}  // namespace cognate::tokenize
