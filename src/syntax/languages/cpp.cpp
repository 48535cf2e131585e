#include <map>
#include <set>

#include "syntax/languages/all.h"
#include "syntax/tree.h"

extern "C" const TSLanguage* tree_sitter_c();
extern "C" const TSLanguage* tree_sitter_cpp();

namespace cognate::syntax::cpp {
namespace {

bool is_declarator(const Tree& tree, NodeId node) {
  return tree.type(node).ends_with("_declarator") && tree.type(node) != "new_declarator";
}

/// Whether `node` is what its parent declares, and not a size, a value or an attribute.
bool is_declared_by_parent(const Tree& tree, NodeId node) {
  const NodeId parent = tree.parent(node);
  return tree.field(node) == "declarator" ||
         (is_declarator(tree, parent) && tree.field(node).empty() && tree.child(parent, "declarator") == kNoNode &&
          tree.type(parent) != "abstract_function_declarator");
}

/// The declarator that holds a function's name and parameters.
NodeId own_declarator(const Tree& tree, NodeId function) {
  NodeId found = kNoNode;
  for (NodeId node = tree.child(function, "declarator"); is_declarator(tree, node);) {
    if (tree.type(node).ends_with("function_declarator")) found = node;
    const NodeId inner = tree.child(node, "declarator");
    node = inner == kNoNode ? tree.only_child(node) : inner;
  }
  return found;
}

NodeId function_name(const Tree& tree, NodeId function) {
  NodeId name = tree.child(own_declarator(tree, function), "declarator");
  while (tree.child(name, "name") != kNoNode) name = tree.child(name, "name");
  return name;
}

/// Without knowing which names are types, the grammar takes `a(b);`, `a & b;` and `T a(b);` for what they may not be.
std::optional<NameUse> declared_use(const Tree& tree, NodeId name) {
  NameUse use{.visible_from = name};
  NodeId declarator = name;
  bool reference = false;
  while (is_declarator(tree, tree.parent(declarator)) && is_declared_by_parent(tree, declarator)) {
    declarator = tree.parent(declarator);
    const std::string_view type = tree.type(declarator);
    use.uncertain |= type == "function_declarator" || type == "parenthesized_declarator";
    reference |= type == "reference_declarator";
    // A name is visible after its whole declarator: `int a[a]` has the size of the outer one.
    if (type != "init_declarator") use.visible_from = tree[declarator].after;
  }
  const NodeId declaration = tree.parent(declarator);
  const NodeId type = tree.child(declaration, "type");
  use.declares_in = tree.enclosing(name, kScope);
  if (tree.has(declaration, kFunction))
    return tree.is_inside(declaration, kFunction) ? std::optional(NameUse{.uncertain = true}) : std::nullopt;
  if (tree.type(declaration).ends_with("parameter_declaration")) {
    const NodeId list = tree.parent(declaration);
    const bool own = tree.parent(list) == use.declares_in || tree.parent(list) == own_declarator(tree, use.declares_in);
    if (!own) return tree.is_inside(name, kBlock) ? std::optional(NameUse{.uncertain = true}) : std::nullopt;
  } else if (!tree.is_inside(name, kClosure)) {
    return NameUse{.declares_in = use.declares_in, .visible_from = name, .exposure = Exposure::kFixed};
  } else if (tree.type(declaration) == "for_range_loop") {
    use.visible_from = tree.child(declaration, "body");
  } else {
    use.uncertain |= reference && tree.type(declarator) != "init_declarator";
  }
  if (tree.type(type) == "type_identifier") use.type_name = type;
  if (tree.type(type) == "template_type") use.type_name = type + 1;
  for (const NodeId part : tree.children(declaration)) {
    if (part >= type) break;
    if (tree.text(part) == "extern") use.exposure = Exposure::kFixed;
  }
  if (tree.text(tree.next_code(type)) == "extern") use.exposure = Exposure::kFixed;
  return use;
}

std::optional<NameUse> name_use(const Tree& tree, NodeId name) {
  const NodeId parent = tree.parent(name);
  const std::string_view type = tree.type(parent);
  // These declare a name that is no variable, or one whose scope this file does not follow.
  const NameUse doubt{.uncertain = tree.is_inside(name, kFunction | kClosure)};
  if (is_any(type, {"enumerator", "parameter_list", "attribute", "gnu_asm_goto_list"}) && tree.field(name) != "value")
    return doubt;
  if (type == "lambda_capture_initializer" && tree.field(name) == "left") return doubt;
  NodeId whole = name;
  while (tree.field(whole) == "name" && is_any(tree.type(tree.parent(whole)), {"template_function", "template_type"})) {
    whole = tree.parent(whole);
  }
  if (is_any(tree.type(tree.parent(whole)), {"qualified_identifier", "dependent_name", "destructor_name"})) {
    while (tree.type(tree.parent(whole)) == "qualified_identifier") whole = tree.parent(whole);
    return tree.type(tree.parent(whole)) == "using_declaration" ? std::optional(doubt) : std::nullopt;
  }
  if (tree.type(name) == "identifier") return is_declared_by_parent(tree, name) ? declared_use(tree, name) : NameUse{};

  // What the grammar takes for a type is the variable of that name, if one is in scope.
  if (type.ends_with("_specifier") && tree.field(name) == "name") {
    return tree.child(parent, "body") == kNoNode ? std::nullopt : std::optional(doubt);
  }
  if (is_declared_by_parent(tree, name) || type == "alias_declaration" || type.ends_with("type_parameter_declaration"))
    return doubt;
  return NameUse{.exposure = type == "base_class_clause" ? Exposure::kFixed : Exposure::kPrivate};
}

/// What the file's own macros and pragmas can do to the code around their uses.
class Macros {
 public:
  explicit Macros(const Tree& tree) {
    std::multimap<std::string_view, std::vector<std::string_view>> bodies;
    for (NodeId node = 1; node < tree.size(); ++node) {
      if (!is_any(tree.type(node), {"preproc_def", "preproc_function_def", "preproc_call"})) continue;
      const std::string_view text = tree.text(node);
      const std::vector<std::string_view> all = words_of(text);
      if (tree.type(node) == "preproc_call" || all.size() < 2) {
        mentioned_.insert(all.begin(), all.end());
        continue;
      }
      // Its parameters mean nothing outside it.
      const char* body = all[1].end();
      if (tree.type(node) == "preproc_function_def") body = std::find(body, text.end(), ')');
      const auto first = std::ranges::find_if(all, [&](std::string_view word) { return word.begin() >= body; });
      std::vector<std::string_view> free;
      std::copy_if(first, all.end(), std::back_inserter(free),
                   [&](std::string_view word) { return std::find(all.begin() + 2, first, word) == first; });
      mentioned_.insert(all[1]);
      mentioned_.insert(free.begin(), free.end());
      defined_.insert(all[1]);
      if (!is_expression(text, free)) wild_.insert(all[1]);
      bodies.emplace(all[1], std::move(free));
    }
    const bool any_wild = !wild_.empty();
    for (const auto& [name, words] : bodies) {
      const auto may_be_wild = [&](std::string_view word) { return any_wild && defined_.contains(word); };
      if (std::ranges::any_of(words, may_be_wild)) wild_.insert(name);
    }
  }

  bool mentions(std::string_view word) const { return mentioned_.contains(word); }
  bool defines(std::string_view word) const { return defined_.contains(word); }
  /// Whether it may stand for statements or parts of them, or make names of its own.
  bool is_wild(std::string_view word) const { return wild_.contains(word); }

 private:
  static bool is_expression(std::string_view text, const std::vector<std::string_view>& words) {
    const auto steers = [](std::string_view word) {
      return is_any(word, {"if", "else", "for", "while", "do", "switch", "case", "break", "continue", "goto", "return",
                           "try", "catch", "throw", "extern", "typedef", "using", "delete", "_Pragma"});
    };
    return text.find_first_of(";{}") == std::string_view::npos && text.find("##") == std::string_view::npos &&
           std::ranges::count(text, '(') == std::ranges::count(text, ')') && std::ranges::none_of(words, steers);
  }

  std::set<std::string_view> mentioned_;
  std::set<std::string_view> defined_;
  std::set<std::string_view> wild_;
};

bool is_capitals(std::string_view word) {
  return word.size() > 2 && std::ranges::none_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; });
}

/// Leaves the variables and the statements of the function around `node` as they are.
void give_up_function(Tree& tree, NodeId node) {
  for (; node > 0; node = tree[node].closure) {
    if (tree.has(node, kClosure)) tree.mark(node, kOpaque);
  }
}

void annotate_name(Tree& tree, NodeId name, const Macros& macros) {
  const std::string_view text = tree.text(name);
  const bool member = tree.type(name) == "field_identifier";
  if (macros.mentions(text) || (member && tree.type(tree.previous_sibling(name)).ends_with('*')))
    tree.mark(name, kUncertain);
  // The members of a nameless union are variables of the block around it.
  const NodeId owner = member ? tree.parent(tree.enclosing(name, kMembers)) : kNoNode;
  if (tree.type(owner) == "union_specifier" && tree.child(owner, "name") == kNoNode) tree.mark(name, kUncertain);
  // A header's macro is known only by its capitals, or by standing alone as a statement.
  const bool called = tree.text().substr(tree[name].end).starts_with('(') || tree.field(name) == "function";
  const bool foreign =
      (called && is_capitals(text) && !macros.defines(text)) || tree.has(tree.parent(name), kExpressionStatement);
  if (macros.is_wild(text) || foreign) give_up_function(tree, name);
  if (!foreign && !macros.defines(text) && !is_any(text, {"assert", "offsetof"})) return;
  // A macro can turn its arguments into strings or the names of members.
  NodeId arguments = tree.next_code(name);
  while (arguments == kNoNode && name > 0) arguments = tree.next_code(name = tree.parent(name));
  if (!tree.text(arguments).starts_with('(') || tree.has(arguments, kVerbatim)) return;
  if (tree.first_child(arguments) == kNoNode) arguments = tree.parent(arguments);
  tree.mark(arguments, kVerbatim);
  for (NodeId inner = arguments; text != "assert" && inner < tree[arguments].after; ++inner) {
    if (tree.has(inner, kName)) tree.mark(inner, kUncertain);
  }
}

/// The offset at which the directive that starts at `start` ends.
size_t directive_end(std::string_view text, size_t start) {
  size_t end = text.find('\n', start);
  while (end != std::string_view::npos &&
         (text.substr(0, end).ends_with('\\') || text.substr(0, end).ends_with("\\\r"))) {
    end = text.find('\n', end + 1);
  }
  return end;
}

void annotate(Tree& tree) {
  const Macros macros(tree);
  for (const std::string_view word : {"__LINE__", "source_location", "__COUNTER__", "?\?/"}) {
    if (tree.text().find(word) != std::string_view::npos) tree.mark(0, kVerbatim);
  }
  bool overloads_not = false;
  size_t line_end = 0;  // of the last directive, until a token after it was seen
  for (NodeId node = 1; node < tree.size(); ++node) {
    const std::string_view type = tree.type(node);
    const std::string_view text = tree.text(node);
    if (type.ends_with("identifier") && tree.first_child(node) == kNoNode) annotate_name(tree, node, macros);
    if (type.starts_with("preproc_") || type == "gnu_asm_expression") give_up_function(tree, node);
    overloads_not |= type == "operator_name" && (text.ends_with('!') || text.ends_with("not"));
    if (tree.has(node, kFunction) &&
        (tree.child(node, "body") == kNoNode ||
         tree.text(node).find('(') > tree[tree.child(node, "body")].start - tree[node].start)) {
      tree.unmark(node, kFunction);  // such as `class EXPORT Name {}`
    }
    if (tree.field(node) == "value" && tree.has(tree.parent(node), kStatementList)) tree.mark(node, kApart);
    if (tree.first_child(node) != kNoNode) continue;
    if (line_end > 0 || text.starts_with('#')) tree.mark(node, kKeepsGap);
    if (tree[node].start > line_end) line_end = 0;
    if (text.starts_with('#')) line_end = directive_end(tree.text(), tree[node].start);
  }
  for (NodeId node = 1; overloads_not && node < tree.size(); ++node) tree.unmark(node, kIf);
}

Language shared_facts(std::string_view name, const TSLanguage* grammar) {
  Language language;
  language.name = name;
  language.grammar = grammar;
  language.wrappers = {{"", "\n"}};
  // Keywords of both languages, and macros of their libraries.
  language.reserved_words = split_list(
      "alignas alignof alloca and and_eq asm assert auto bitand bitor bool break case catch char char8_t char16_t "
      "char32_t class co_await co_return co_yield compl complex concept const const_cast consteval constexpr constinit "
      "continue decltype default delete do double dynamic_cast else enum errno explicit export extern false final "
      "float "
      "for friend goto h_addr h_errno i386 if imaginary import inline int linux long major math_errhandling minor "
      "module "
      "mutable namespace new noexcept noreturn not not_eq nullptr offsetof operator or or_eq override private "
      "protected "
      "public register reinterpret_cast requires restrict return sa_handler setjmp short signed sizeof st_atime "
      "st_ctime "
      "st_mtime static static_assert static_cast std stderr stdin stdout struct switch template this thread_local "
      "throw "
      "true try typedef typeid typename typeof union unix unsigned using virtual void volatile wchar_t while xor "
      "xor_eq");
  language.is_static = language.has_macros = true;
  language.lexis = Lexis::kC;
  language.separator = "::";
  Forms& forms = language.forms;
  // No `goto` or `case` may pass an initialisation, so each has a scope of its own.
  forms.dead_statements = {"{\n\tint @1 = #;\n}", "{\n\tdouble @1 = # + #;\n}", "if (# < 0) {\n\tint @1 = #;\n}",
                           "for (int @1 = 0; @1 < 0; @1++) {}"};
  forms.negation = "!";
  forms.truth = "1";
  forms.while_loop = "for (; $0;) $1";
  forms.upconversions = {{"true", "1"}, {"false", "0"}, {"float", "double"}};
  forms.optional_braces = forms.snake_case = true;
  language.annotate = annotate;
  language.name_use = name_use;
  language.function_name = function_name;

  language.assign(kFunction | kClosure | kScope, "function_definition");
  language.assign(kScope,
                  "translation_unit compound_statement for_statement if_statement while_statement switch_statement");
  language.assign(kScope | kMembers, "field_declaration_list");
  language.assign(kName, "identifier type_identifier");
  language.assign(kComment, "comment");
  language.assign(kDecorator, "attribute_declaration attribute_specifier ms_declspec_modifier");
  language.assign(kAtom, "string_literal char_literal preproc_def preproc_function_def preproc_include preproc_call");
  language.assign(kCompact,
                  "unary_expression update_expression pointer_expression field_expression pointer_declarator");
  language.assign(kStatementList, "compound_statement case_statement");
  language.assign(kBlock, "compound_statement");
  language.assign(kExpressionStatement, "expression_statement");
  language.assign(kDeclaration, "declaration");
  language.assign(kApart, "case_statement");
  language.assign(kJump, "return_statement break_statement continue_statement goto_statement");
  language.assign(kContinue, "continue_statement");
  language.assign(kIf, "if_statement");
  language.assign(kElse, "else_clause");
  language.assign(kLoop, "for_statement while_statement do_statement");
  language.assign(kWhile, "while_statement");
  language.assign(kFor, "for_statement");
  language.assign(kHoisted, "labeled_statement type_definition struct_specifier enum_specifier union_specifier");
  language.assign(kParentheses, "parenthesized_expression");
  language.assign(kBinary, "binary_expression");
  language.assign(kConditional, "conditional_expression");
  return language;
}

}  // namespace

Language facts() {
  Language language = shared_facts("cpp", tree_sitter_cpp());
  language.aliases = {"c++", "cxx", "cc", "c/c++"};
  language.extensions = {".cpp", ".cc", ".cxx", ".hpp", ".hh", ".hxx", ".h"};
  language.signs = {"#include", "std::", "cout", "scanf", "int main", "void main()"};
  language.relative = "c";
  language.assign(kClosure | kScope, "lambda_expression");
  language.assign(kScope, "for_range_loop catch_clause requires_expression");
  language.assign(kAtom, "raw_string_literal user_defined_literal operator_name");
  language.assign(kCompact, "template_argument_list template_parameter_list qualified_identifier reference_declarator");
  language.assign(kOwner, "class_specifier struct_specifier union_specifier namespace_definition");
  language.assign(kLoop, "for_range_loop");
  language.assign(kHoisted, "using_declaration alias_declaration class_specifier namespace_alias_definition");
  language.assign(kParentheses, "condition_clause");
  return language;
}

Language c_facts() {
  Language language = shared_facts("c", tree_sitter_c());
  language.extensions = {".c"};
  language.relative = "cpp";
  return language;
}

}  // namespace cognate::syntax::cpp
