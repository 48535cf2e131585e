#include "tasks/generation/windows.h"

#include <algorithm>
#include <ranges>

#include "syntax/language.h"

namespace cognate::tasks {

NameWindows::NameWindows(const augment::Obfuscation& hidden, int64_t max_length, Fits fits)
    : hidden_(hidden),
      code_(hidden.code),
      fits_(std::move(fits)),
      words_(syntax::words_of(code_)),
      firsts_(hidden.names.size()) {
  constexpr size_t kMostBytesPerToken = 64;
  most_bytes_ = kMostBytesPerToken * static_cast<size_t>(max_length);
  for (const auto& [name, start] : hidden.uses | std::views::reverse) firsts_[name] = start;
}

size_t NameWindows::end_of(const augment::Obfuscation::Use& use) const {
  return use.start + hidden_.names[use.name].placeholder.size();
}

std::vector<bool> NameWindows::shown_in(std::string_view window) const {
  const size_t start = window.data() - code_.data();
  const auto first = std::ranges::lower_bound(hidden_.uses, start, {}, &augment::Obfuscation::Use::start);
  const auto end = std::partition_point(first, hidden_.uses.end(), [&](const augment::Obfuscation::Use& use) {
    const size_t length = end_of(use) - start;
    return length <= window.size() && fits_(window.substr(0, length));
  });
  std::vector<bool> shown(hidden_.names.size());
  for (auto use = first; use != end; ++use) shown[use->name] = true;
  return shown;
}

std::string_view NameWindows::around(size_t name) const {
  constexpr int64_t kWordsBefore = 20;
  const auto start_of = [&](std::string_view word) -> size_t { return word.data() - code_.data(); };
  const auto word = std::ranges::lower_bound(words_, firsts_[name], {}, start_of);
  for (int64_t before = std::min(kWordsBefore, word - words_.begin()); before > 0; before /= 2) {
    const size_t start = start_of(*(word - before));
    const size_t length = end_of({name, firsts_[name]}) - start;
    if (length <= most_bytes_ && fits_(code_.substr(start, length))) return code_.substr(start, most_bytes_);
  }
  return code_.substr(firsts_[name], most_bytes_);
}

}  // namespace cognate::tasks
