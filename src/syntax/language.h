#pragma once

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "syntax/traits.h"

struct TSLanguage;

namespace cognate::syntax {

class Tree;

/// Text to put around a fragment, such as a method, to make it a program.
struct Wrapper {
  std::string_view before;
  std::string_view after;
};

enum class LineBreaks : uint8_t { kFree, kMayEndStatements, kEndStatements, kIndent };

/// Whose comments and literals a language has, for reading it without its grammar.
enum class Lexis : uint8_t { kUnknown, kC, kGo, kJava, kJavaScript, kPython };

/// How the language writes what transforms make, as patterns for `augment::Draft::rewrite`. An empty one, or false,
/// switches off what needs it.
struct Forms {
  std::vector<std::string_view> dead_statements;
  std::string_view indent = "    ";
  std::string_view negation;  // the prefix operator
  std::string_view truth;
  std::string_view falsehood;
  std::string_view while_loop;          // another loop with the condition $0 and the body $1
  std::string_view counted_loop;        // a kRangeLoop of $0 with the body $1, to the integer $2, from $3
  std::string_view range_loop;          // the same, over the range $2
  std::string_view no_statement;        // stands where one is needed; this also allows removing dead code
  std::string_view conditional_return;  // of $1 if $0, else of $2
  std::string_view named_function;      // gives a name to a function that has none
  /// Pairs of a token and one of a wider type.
  std::vector<std::pair<std::string_view, std::string_view>> upconversions;
  /// Pairs of comparisons, of which one holds exactly when the other does not, whatever the operands.
  std::vector<std::pair<std::string_view, std::string_view>> opposites;
  bool either_quote = false;
  bool optional_braces = false;
  bool merges_declarations = false;
  bool any_expression_is_a_statement = false;
  bool snake_case = false;
};

/// The facts about one language. Each is defined in a file of languages/ and listed in language.cpp.
struct Language {
  std::string_view name;
  std::vector<std::string_view> aliases;
  std::vector<std::string_view> extensions;
  /// Text that suggests this language, for code that names none.
  std::vector<std::string_view> signs;
  /// The language to try on code that does not parse in this one.
  std::string_view relative;
  /// Another to try only for transforms, which reads what compilers of this one may take, such as Flow's types.
  std::string_view superset;
  /// Cognate 0.1 read it as plain text. It is guessed only after all others, and only if one of its signs is there.
  bool was_plain_text = false;
  /// The tag that starts code, if a file is text with code in it. A fragment may start after the tag.
  std::string_view opening_tag;
  const TSLanguage* grammar = nullptr;
  /// Traits by grammar symbol; see `assign`.
  std::vector<Traits> traits;
  /// Tried in order on a fragment that does not parse as it stands.
  std::vector<Wrapper> wrappers;
  /// Words that a new variable must not be called.
  std::vector<std::string_view> reserved_words;
  /// Binary operators, from the loosest to the tightest. Without them, no transform looks into an expression.
  std::vector<std::vector<std::string_view>> precedence;
  /// Tokens that make an expression unfit to be moved, as `{` is at the start of a JavaScript statement.
  std::vector<std::string_view> awkward_starts;
  LineBreaks line_breaks = LineBreaks::kFree;
  Lexis lexis = Lexis::kUnknown;
  /// The start of a line comment, if the grammar is slow on long runs of comments; see comment_runs.h.
  std::string_view joined_comment;
  /// Variables have declared types and the scope of a block, and classes inherit names.
  bool is_static = false;
  bool rejects_unreachable_code = false;
  /// Valid files may not parse, so their sound functions are worth recovering.
  bool has_macros = false;
  /// What joins the parts of a qualified name.
  std::string_view separator = ".";
  /// What follows a namespace there, if that is something else.
  std::string_view namespace_separator;
  Forms forms;

  /// Gives traits to single nodes of a new tree.
  void (*annotate)(Tree&) = nullptr;
  /// Nothing if this kName is no variable, as with a label.
  std::optional<NameUse> (*name_use)(const Tree&, NodeId name) = nullptr;
  /// The name of a function, from its header or from what it is assigned to; or kNoNode.
  NodeId (*function_name)(const Tree&, NodeId function) = nullptr;

  // The rest may be null.
  /// The offsets, in order, of characters that the grammar may refuse in a string or in JSX, where it would take `|`.
  std::vector<uint32_t> (*hazards)(std::string_view source) = nullptr;
  /// The name of a kOwner, or kNoNode. Without this, it is the child in the field `name`. For a kFunction that is a
  /// kOwner too, it is the owner that the function's own header names, such as the type of its receiver.
  NodeId (*owner_name)(const Tree&, NodeId owner) = nullptr;
  /// The kind of an expression that is not a variable, given those of its descendants.
  Kind (*kind_of)(const Tree&, NodeId node, std::span<const Kind> kinds) = nullptr;
  /// Whether the operands may change places, with `<` turned into `>`, once both are evaluated.
  bool (*commutes)(std::string_view operation, Kind left, Kind right) = nullptr;
  /// A pattern for a kAbbreviable node, in which $0 is its first child.
  std::string (*short_form)(const Tree&, NodeId node) = nullptr;

  /// `node_types` are separated by spaces.
  void assign(Traits given, std::string_view node_types);
};

/// Null if there is none.
const Language* language_named(std::string_view name);
const Language* language_of_file(const std::filesystem::path& path);

const Language& default_language();
/// Every language, in the order in which to try them on code that names none.
std::vector<const Language*> likely_languages(std::string_view code);
/// For messages.
std::vector<std::string> language_names();

/// The parts of a list that is separated by single spaces.
std::vector<std::string_view> split_list(std::string_view list);
/// The runs of letters, digits, `_` and `$` in `text`.
std::vector<std::string_view> words_of(std::string_view text);
/// The same with each other character that is no white space.
std::vector<std::string_view> words_and_signs(std::string_view text);
bool is_word_part(char letter);
bool has_line_break(std::string_view text);

inline bool is_any(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

inline bool is_listed(std::string_view text, const std::vector<std::string_view>& list) {
  return std::ranges::find(list, text) != list.end();
}

}  // namespace cognate::syntax
