#include "tokenize/codegen/code_tokens.h"

#include "syntax/leaves.h"
#include "syntax/tree.h"
#include "tokenize/codegen/literals.h"

namespace cognate::tokenize {
namespace {

std::string token_of_leaf(const syntax::Leaf& leaf, bool keep_comments) {
  if (leaf.kind == syntax::Leaf::kLiteral) return literal_words(leaf.text, /*is_python=*/false);
  if (leaf.kind == syntax::Leaf::kRemark) return keep_comments ? comment_words(leaf.text, /*is_python=*/false) : "";
  std::string token(leaf.text);
  token.erase(token.find_last_not_of(' ') + 1).erase(0, token.find_first_not_of(' '));
  replace_all(token, "\n\n", "\n");
  replace_all(token, "\n", kNewLine);
  return token;
}

}  // namespace

std::vector<std::string> code_tokens(std::string_view code, std::string_view language, bool keep_comments) {
  if (language == "python") return python_tokens(code, keep_comments);
  std::string text(code);
  std::erase(text, '\r');
  const syntax::Language* grammar = syntax::language_named(language);
  const auto leaves = grammar == nullptr ? std::nullopt : syntax::leaves_of(text, *grammar);
  if (!leaves) {
    const std::vector<std::string_view> parts = syntax::words_and_signs(text);
    return {parts.begin(), parts.end()};
  }
  std::vector<std::string> tokens;
  for (const syntax::Leaf& leaf : *leaves) {
    if (std::string token = token_of_leaf(leaf, keep_comments); !token.empty()) tokens.push_back(std::move(token));
  }
  return tokens;
}

std::vector<std::string> words_of_tokens(const std::vector<std::string>& tokens) {
  std::vector<std::string> words;
  for (std::string token : tokens) {
    std::ranges::replace(token, '\t', ' ');
    for (const std::string_view word : syntax::split_list(token)) {
      if (!word.empty()) words.emplace_back(word);
    }
  }
  return words;
}

std::string_view guess_language(std::string_view text) {
  std::vector<const syntax::Language*> languages = syntax::likely_languages(text);
  std::ranges::stable_partition(languages, [](const syntax::Language* language) {
    return syntax::is_any(language->name, {"python", "java", "cpp"});
  });
  for (const syntax::Language* language : languages) {
    if (std::holds_alternative<syntax::Tree>(syntax::Tree::parse_fragment(text, *language))) return language->name;
  }
  return "";
}

}  // namespace cognate::tokenize
