#include "syntax/outline/wording.h"

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "syntax/outline/doc_text.h"

namespace cognate::syntax {
namespace {

struct Words {
  std::vector<std::string> folded;
  std::vector<Span> places;
};

uint32_t code_point(std::string_view character) {
  if (character.size() == 1) return static_cast<unsigned char>(character[0]);
  uint32_t point = static_cast<unsigned char>(character[0]) & (0xffU >> (character.size() + 1));
  for (const char byte : character.substr(1)) point = (point << 6) | (static_cast<unsigned char>(byte) & 0x3fU);
  return point;
}

/// For the Latin, Greek and Cyrillic alphabets.
uint32_t small_letter(uint32_t point) {
  const auto within = [&](uint32_t first, uint32_t last) { return point >= first && point <= last; };
  if (within('A', 'Z') || within(0xc0, 0xde) || within(0x391, 0x3ab) || within(0x410, 0x42f)) return point + 0x20;
  if (within(0x400, 0x40f)) return point + 0x50;
  if (within(0x139, 0x148) || within(0x179, 0x17e)) return point + (point & 1U);
  if (point == 0x3c2) return 0x3c3;  // the final sigma
  return within(0x100, 0x177) ? point | 1U : point;
}

bool is_punctuation(uint32_t point) {
  if (point < 0x80) return !is_word_part(static_cast<char>(point));
  return point < 0xc0 || (point >= 0x2000 && point < 0x2070) || (point >= 0x3000 && point < 0x3040) ||
         (point >= 0xff00 && point < 0xff10) || (point >= 0xff1a && point < 0xff21);
}

/// The length of the markup that starts `text`, such as `{@code`, `<p>` or `&lt;`; or 0.
size_t markup_length(std::string_view text) {
  constexpr size_t kLongest = 16;
  text = text.substr(0, kLongest);
  if (text.starts_with("{@")) return std::min(text.find_first_of(" \n}"), text.size());
  const size_t end = text[0] == '<' ? text.find('>') : text[0] == '&' ? text.find(';') : std::string_view::npos;
  if (end == std::string_view::npos) return 0;
  static const auto names = split_list("p b i c em tt br li ul ol pre code strong summary para lt gt amp quot nbsp");
  const std::vector<std::string_view> inside = words_of(text.substr(0, end));
  return inside.size() == 1 && is_listed(inside[0], names) ? end + 1 : 0;
}

/// In scripts that have no spaces, each character is a word.
Words prose_words(std::string_view text) {
  constexpr uint32_t kFirstWithoutSpaces = 0xe00;
  Words words;
  bool in_word = false;
  for (size_t at = 0, size = 0; at < text.size(); at += size) {
    const size_t markup = markup_length(text.substr(at));
    size = markup > 0 ? markup : std::max<size_t>(utf8_character_length(text.substr(at)), 1);
    const uint32_t point = markup > 0 ? ' ' : code_point(text.substr(at, size));
    const bool continues = std::exchange(in_word, !is_punctuation(point) && point < kFirstWithoutSpaces) && in_word;
    if (is_punctuation(point)) continue;
    if (!continues) {
      words.folded.emplace_back();
      words.places.push_back({static_cast<uint32_t>(at), 0});
    }
    append_utf8(words.folded.back(), small_letter(point));
    words.places.back().end = at + size;
  }
  return words;
}

/// The index at which `part` starts in `whole`.
std::optional<size_t> find_run(const std::vector<std::string>& whole, const std::vector<std::string>& part) {
  if (part.empty() || part.size() > whole.size()) return std::nullopt;
  const auto found = std::search(whole.begin(), whole.end(), std::boyer_moore_searcher(part.begin(), part.end()));
  return found == whole.end() ? std::nullopt : std::optional<size_t>(found - whole.begin());
}

/// Whether `whole` has four in five of the words of `part`, as when markup was taken out of it.
bool has_most(const std::vector<std::string>& whole, const std::vector<std::string>& part) {
  constexpr size_t kFewestWords = 4;
  if (part.size() < kFewestWords || whole.size() * 5 < part.size() * 4) return false;
  std::unordered_map<std::string_view, int> left;
  for (const std::string& word : whole) ++left[word];
  const size_t shared = std::ranges::count_if(part, [&](const std::string& word) { return --left[word] >= 0; });
  return shared * 5 >= part.size() * 4;
}

}  // namespace

Wording::Wording(std::string_view description)
    : text_(trimmed(description)),
      written_(prose_words(description).folded),
      meant_(prose_words(unescaped(description)).folded) {}

bool Wording::is_in(std::string_view prose) const {
  if (written_.empty()) return !text_.empty() && prose.find(text_) != std::string_view::npos;
  const auto holds = [&](std::string_view text) {
    const std::vector<std::string> words = prose_words(text).folded;
    return find_run(words, written_) || find_run(words, meant_) || has_most(words, written_);
  };
  return holds(prose) || (prose.find('\\') != std::string_view::npos && holds(unescaped(prose)));
}

bool Wording::includes(std::string_view prose) const {
  constexpr size_t kShortestSentence = 3;
  const std::vector<std::string> words = prose_words(prose).folded;
  return words.size() >= kShortestSentence && find_run(written_, words);
}

std::optional<Span> Wording::find_in(std::string_view prose) const {
  const Words words = prose_words(prose);
  const std::optional<size_t> first = find_run(words.folded, written_);
  if (!first) return std::nullopt;
  return Span{words.places[*first].start, words.places[*first + written_.size() - 1].end};
}

}  // namespace cognate::syntax
