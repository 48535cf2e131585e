#include "tokenize/pipeline/added_tokens.h"

#include <algorithm>

#include "base/text.h"
#include "tokenize/pattern.h"
#include "tokenize/unicode.h"

namespace cognate::tokenize {
namespace {

std::string_view first_character(std::string_view text) { return text.substr(0, utf8_character_length(text)); }

std::string_view last_character(std::string_view text) {
  size_t at = text.empty() ? 0 : text.size() - 1;
  while (at > 0 && (text[at] & 0xc0) == 0x80) --at;
  return text.substr(at);
}

bool is_space(std::string_view character) {
  return !character.empty() && unicode::is_space(unicode::decode(character)[0]);
}

bool is_in_word(std::string_view character) {
  static const Pattern word(R"([\p{Alphabetic}\pM\p{Nd}\p{Pc}\p{Join_Control}])");
  return word.find(character).has_value();
}

}  // namespace

void AddedTokens::add(AddedToken token) {
  if (!token.content.empty()) by_first_byte_[static_cast<uint8_t>(token.content[0])].push_back(std::move(token));
}

const AddedToken* AddedTokens::longest_at(std::string_view text) const {
  const AddedToken* longest = nullptr;
  for (const AddedToken& token : by_first_byte_[static_cast<uint8_t>(text[0])]) {
    const bool longer = longest == nullptr || token.content.size() > longest->content.size();
    if (longer && text.starts_with(token.content)) longest = &token;
  }
  return longest;
}

void AddedTokens::split(std::string_view text, Pieces& into, const std::function<void(std::string_view)>& other) const {
  size_t done = 0;
  for (size_t at = 0; at < text.size() && !into.full();) {
    const AddedToken* token = longest_at(text.substr(at));
    if (token == nullptr) {
      ++at;
      continue;
    }
    size_t start = at;
    at += token->content.size();
    size_t end = at;
    const auto before = [&] { return last_character(text.substr(0, start)); };
    const auto after = [&] { return first_character(text.substr(end)); };
    if (token->single_word && (is_in_word(before()) || is_in_word(after()))) continue;
    while (token->strip_left && start > done && is_space(before())) start -= before().size();
    while (token->strip_right && is_space(after())) end += after().size();
    if (start > done) other(text.substr(done, start - done));
    into.ids.push_back(token->id);
    done = end;
  }
  if (done < text.size() && !into.full()) other(text.substr(done));
}

}  // namespace cognate::tokenize
