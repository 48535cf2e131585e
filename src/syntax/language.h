#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

struct TSLanguage;

namespace cognate::syntax {

class Tree;
using NodeId = int32_t;
constexpr NodeId kNoNode = -1;

/// What a node type is to the code that serves every language. A type may have several traits.
enum Trait : uint32_t {
  kFunction = 1U << 0,
  kComment = 1U << 1,
  kAtom = 1U << 2,           // one token, though the grammar gives it children
  kVerbatim = 1U << 3,       // white space inside it has meaning
  kScope = 1U << 4,          // holds declarations
  kName = 1U << 5,           // may declare or refer to a variable
  kStatementList = 1U << 6,  // its children are statements
  kString = 1U << 7,         // a literal that may be written with either quote
};

/// What one occurrence of a name does.
struct NameUse {
  /// The scope node that it declares the name in; kNoNode for a reference.
  NodeId declares_in = kNoNode;
  /// A scope node whose variable of the same name, if it has one, is the same variable.
  NodeId shares_with = kNoNode;
  /// The name also serves as a key, as in `{a}`, so renaming must spell the key out.
  bool shorthand = false;
  /// Its spelling has meaning beyond the variable, as with an import.
  bool pinned = false;
  /// The extent of the declaration is uncertain, so no variable of this name may be renamed.
  bool uncertain = false;
};

/// Text to put around a fragment, such as a method, to make it a program.
struct Wrapper {
  std::string_view before;
  std::string_view after;
};

/// The facts about one language. Each is defined in a file of languages/ and listed in language.cpp.
struct Language {
  std::string_view name;
  std::vector<std::string_view> aliases;
  std::vector<std::string_view> extensions;
  const TSLanguage* grammar;
  /// Traits by grammar symbol; see `assign_trait`.
  std::vector<uint32_t> traits;
  /// Tried in order on a fragment that does not parse as it stands.
  std::vector<Wrapper> wrappers;
  /// Words that a new variable must not be called.
  std::vector<std::string_view> reserved_words;
  /// Statements with no effect. `@` stands for a new name and `#` for a number.
  std::vector<std::string_view> dead_statements;

  NameUse (*name_use)(const Tree&, NodeId name);
  /// Whether a child of a scope node belongs to the scope around it, as a method's computed key does.
  bool (*is_outside_parent_scope)(const Tree&, NodeId child);
  /// Whether the node can reach variables by name at run time, as `eval` can.
  bool (*reaches_names_dynamically)(const Tree&, NodeId node);
  /// Whether a child of a statement list is a statement before which another may stand.
  bool (*accepts_statement_before)(const Tree&, NodeId child);
  /// The name of a function, from its header or from what it is assigned to; or kNoNode.
  NodeId (*function_name)(const Tree&, NodeId function);
  /// Whether conventional layout puts a space between two neighbouring tokens of a line.
  bool (*wants_space)(const Tree&, NodeId left, NodeId right);

  void assign_trait(Trait trait, const std::vector<std::string_view>& node_types);
};

/// Null if there is none.
const Language* language_named(std::string_view name);
const Language* language_of_file(const std::filesystem::path& path);

/// The language of a row that names none.
const Language& default_language();
/// The extensions of every language, for messages.
std::vector<std::string> source_extensions();

}  // namespace cognate::syntax
