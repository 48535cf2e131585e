#include <set>

#include "base/text.h"
#include "syntax/languages/all.h"
#include "syntax/scans/lexer.h"
#include "syntax/shapes.h"

extern "C" const TSLanguage* tree_sitter_python();

namespace cognate::syntax::python {
namespace {

/// Climbs from a name to the outermost pattern of which it is a target.
NodeId whole_target(const Tree& tree, NodeId node) {
  while (is_any(tree.type(tree.parent(node)),
                {"pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern",
                 "tuple", "list", "list_splat", "expression_list", "parenthesized_expression"})) {
    node = tree.parent(node);
  }
  return node;
}

bool is_variable(const Tree& tree, NodeId name) {
  return tree.field(name) != "attribute" &&
         !(tree.field(name) == "name" && tree.type(tree.parent(name)) == "keyword_argument");
}

/// Whether a lambda goes to a built-in function, which passes its arguments by position.
bool is_called_by_position(const Tree& tree, NodeId lambda) {
  NodeId list = tree.parent(lambda);
  if (tree.type(list) == "keyword_argument") list = tree.parent(list);
  return tree.type(list) == "argument_list" && tree.has(tree.parent(list), kBuiltin) &&
         is_any(tree.text(tree.parent(list) + 1), {"map", "filter", "sorted"});
}

void note_parameter(const Tree& tree, NodeId name, NodeId function, NameUse& use) {
  use.declares_in = function;
  use.set_in = use.set_from = tree.child(function, "body");
  if (!is_called_by_position(tree, function)) use.exposure = Exposure::kParameter;
  if (tree.type(tree.parent(function)) != "decorated_definition") use.parameter_of = tree.child(function, "name");
  if (is_any(tree.text(name), {"self", "cls"})) use.exposure = Exposure::kFixed;
}

void note_target(const Tree& tree, NodeId name, NodeId target, NameUse& use) {
  const NodeId owner = tree.parent(target);
  const std::string_view type = tree.type(owner);
  const std::string_view field = tree.field(target);
  NodeId scope = tree.enclosing(name, kScope);
  if (field == "left" && is_any(type, {"assignment", "augmented_assignment"})) {
    const NodeId value = type == "assignment" ? tree.child(owner, "right") : owner;
    use.writes = value != kNoNode;
    if (target == name) use.value = value;
    if (use.writes && type == "assignment" && tree.has(tree.parent(owner), kExpressionStatement)) {
      use.set_in = tree.parent(tree.parent(owner));
      use.set_from = tree[owner].after;
    }
  } else if (field == "left" && type == "for_statement") {
    use.set_in = use.set_from = tree.child(owner, "body");
    if (tree.has(owner, kRangeLoop)) use.kind = Kind::kInteger;
  } else if (field == "name" && type == "named_expression") {
    while (tree.child(scope, "body") != kNoNode && tree.has(scope, kTight)) scope = tree.enclosing(scope, kScope);
  } else if (field == "name" && is_any(type, {"function_definition", "class_definition"})) {
    scope = tree.enclosing(owner, kScope);
    use.names_function = true;
    if (type == "class_definition") use.exposure = Exposure::kFixed;
    // Its generators and coroutines, and what is defined in it, carry its name.
    if (tree.type(tree.parent(owner)) == "decorated_definition" || tree.type(owner + 1) == "async" ||
        tree.contains(tree.child(owner, "body"), kFunction | kClosure | kMembers | kSuspends)) {
      use.exposure = std::max(use.exposure, Exposure::kFunctionName);
    }
  } else if (is_any(type, {"delete_statement", "as_pattern_target"}) || field == "alias") {
    use.unsteady = true;
  } else if (field != "left" || type != "for_in_clause") {
    use.writes = false;
    return;
  }
  use.declares_in = scope;
}

std::optional<NameUse> name_use(const Tree& tree, NodeId name) {
  if (!is_variable(tree, name)) return std::nullopt;
  const std::string_view text = tree.text(name);
  NameUse use{.writes = true};
  // Classes rewrite `__a`, and the grammar can take these words for keywords.
  use.uncertain = text.find("__") != std::string_view::npos ||
                  is_any(text, {"print", "exec", "match", "case", "type", "async", "await", "super"});
  const NodeId target = whole_target(tree, name);
  NodeId owner = tree.parent(target);
  if (tree.type(owner).ends_with("_parameter") && owner + 1 == target) owner = tree.parent(owner);
  if (is_any(tree.type(owner), {"parameters", "lambda_parameters"})) {
    note_parameter(tree, name, tree.parent(owner), use);
  } else if (tree.type(owner) == "global_statement") {
    use.declares_in = tree.enclosing(name, kScope);
    use.exposure = Exposure::kFixed;
  } else {
    use.outer = tree.type(owner) == "nonlocal_statement";
    note_target(tree, name, target, use);
  }
  return use;
}

NodeId function_name(const Tree& tree, NodeId function) { return tree.child(function, "name"); }

/// Only exact types count, since a subclass may overload any operator.
Kind kind_of(const Tree& tree, NodeId node, std::span<const Kind> kinds) {
  const std::string_view type = tree.type(node);
  if (tree.has(node, kLiteral)) {
    if (type == "integer") return (tree.text(node).back() | 0x20) == 'j' ? Kind::kUnknown : Kind::kInteger;
    if (type == "string") return is_word_part(tree.text(node)[0]) ? Kind::kUnknown : Kind::kString;
    return type == "none" ? Kind::kNull : is_any(type, {"true", "false"}) ? Kind::kBoolean : Kind::kUnknown;
  }
  if (tree.has(node, kBuiltin)) return is_any(tree.text(node + 1), {"len", "ord"}) ? Kind::kInteger : Kind::kUnknown;
  if (type == "not_operator") return Kind::kBoolean;
  if (type == "unary_operator") return kinds[tree.only_child(node)] == Kind::kInteger ? Kind::kInteger : Kind::kUnknown;
  if (!tree.has(node, kBinary) && type != "augmented_assignment") return Kind::kUnknown;
  const NodeId middle = tree.next_code(node + 1);
  const NodeId right = tree.next_code(middle);
  if (kinds[node + 1] != Kind::kInteger || kinds[right] != Kind::kInteger || tree.next_code(right) != kNoNode) {
    return Kind::kUnknown;
  }
  std::string_view operation = tree.type(middle);
  if (is_comparison(operation)) return Kind::kBoolean;
  if (operation.ends_with('=')) operation.remove_suffix(1);
  return is_any(operation, {"+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>"}) ? Kind::kInteger : Kind::kUnknown;
}

bool commutes(std::string_view operation, Kind left, Kind right) {
  if (operation == "is" || operation == "is not") return true;
  // These types leave a comparison with any other, a subclass too, to that one's mirrored method.
  const auto defers = [](Kind kind) { return kind == Kind::kInteger || kind == Kind::kString || kind == Kind::kNull; };
  if (operation == "==" || operation == "!=") return defers(left) || defers(right);
  // An order between other types can fail, with a message that shows the operator.
  if (is_comparison(operation)) return left == right && (left == Kind::kInteger || left == Kind::kString);
  return is_any(operation, {"+", "*", "&", "|", "^"}) && left == Kind::kInteger && right == Kind::kInteger;
}

/// Finds what can read variables by name.
void annotate_reflection(Tree& tree, NodeId name) {
  const std::string_view text = tree.text(name);
  const NodeId parent = tree.parent(name);
  // Python takes some letters outside ASCII for others.
  if (std::ranges::any_of(text, [](char letter) { return (letter & 0x80) != 0; }) && is_variable(tree, name)) {
    tree.mark(0, kOpaque);
  }
  if (is_any(text, {"f_locals", "co_varnames", "co_freevars", "co_cellvars", "co_nlocals", "co_consts", "co_code",
                    "__closure__", "getargvalues", "getclosurevars", "getgeneratorlocals", "getcoroutinelocals"})) {
    tree.mark(0, kOpaque);
  }
  if (is_any(text, {"co_name", "co_qualname"})) tree.mark(0, kOpaque);
  if (!is_any(text, {"locals", "vars", "dir", "eval", "exec", "breakpoint", "query", "evaluate"})) return;
  const bool member = tree.field(name) == "attribute";
  const NodeId callee = member ? parent : name;
  const NodeId arguments = tree.field(callee) == "function" ? tree.next_code(callee) : kNoNode;
  if (member && tree.text(parent + 1).find("builtins") == std::string_view::npos) {
    // pandas and numexpr look for the names in a string among their caller's variables.
    if (is_any(text, {"eval", "query", "evaluate"}) && tree.contains(arguments, kString)) tree.mark(name, kDynamic);
  } else if (arguments != kNoNode) {
    const bool of_object = is_any(text, {"vars", "dir"}) && tree.has(tree.only_child(arguments), kTight);
    if (!of_object && !is_any(text, {"query", "evaluate"})) tree.mark(name, kDynamic);
  } else if (is_any(text, {"locals", "eval", "exec", "vars"}) && tree.field(name) != "name") {
    tree.mark(0, kOpaque);  // it may be called under another name
  }
}

void mark_names(Tree& tree, NodeId node, Traits traits) {
  for (NodeId name = node; name < tree[node].after; ++name) {
    if (tree.has(name, kName) && is_variable(tree, name)) tree.mark(name, traits);
  }
}

void annotate_scoping(Tree& tree, NodeId node) {
  const std::string_view type = tree.type(node);
  const std::string_view field = tree.field(node);
  const NodeId parent = tree.parent(node);
  const bool header = tree.has(parent, kScope) && is_any(field, {"name", "superclasses", "return_type"});
  const bool in_parameter = tree.type(parent).ends_with("_parameter") && is_any(field, {"value", "type"});
  // The first iterable of a comprehension is evaluated before its scope is entered.
  const bool first_iterable = field == "right" && tree.type(parent) == "for_in_clause" &&
                              tree.next_code(tree.child(tree.parent(parent), "body")) == parent;
  if (header || in_parameter || first_iterable) tree.mark(node, kOutside);
  // Annotations may be kept as text, and `{a=}` prints its own. The others bind names in ways of their own.
  const bool shown = type == "=" && is_any(tree.type(parent), {"interpolation", "format_expression"});
  const bool is_template = type == "string_start" && tree.text(node).find_first_of("tT") != std::string_view::npos;
  if (shown || is_template) mark_names(tree, parent, kUncertain);
  // The grammar takes the format in `{a:=8}` for an assignment.
  if (type == "interpolation" && tree.text(node).find(":=") != std::string_view::npos)
    mark_names(tree, node, kUncertain);
  const bool outermost_type = type == "type" && tree[node].named && !field.empty();
  if (outermost_type || field == "type_parameters" || (type == "case_pattern" && tree.type(parent) == "case_clause") ||
      is_any(type, {"import_statement", "import_from_statement"})) {
    mark_names(tree, node, kUncertain);
  }
  if (is_any(type, {"keyword_argument", "dictionary_splat"})) tree.mark(tree.parent(parent), kKeywordCall);
}

/// The `=` of each `:=` in a string that no brackets enclose, as in `f"{a:=^20}"`.
std::vector<uint32_t> hazards(std::string_view source) {
  std::vector<uint32_t> offsets;
  for (const Lexeme& token : lex(source, Lexis::kPython).tokens) {
    int brackets = 0;
    for (uint32_t at = token.span.start; token.kind == Lexeme::Kind::kLiteral && at + 1 < token.span.end; ++at) {
      if (source[at] == '(' || source[at] == '[') ++brackets;
      if (source[at] == ')' || source[at] == ']') --brackets;
      if (source[at] == '{') brackets = 0;
      if (brackets == 0 && source.substr(at, 2) == ":=") offsets.push_back(at + 1);
    }
  }
  return offsets;
}

/// Whether each line is as deep in the tree as its indentation says, by the rules of Python's own tokenizer.
bool is_indented_as_parsed(const Tree& tree) {
  std::vector<std::string_view> indents;
  std::vector<NodeId> blocks;
  int brackets = 0;
  uint32_t done = 0;
  for (NodeId node = 1; node < tree.size(); ++node) {
    while (!blocks.empty() && tree[blocks.back()].after <= node) blocks.pop_back();
    if (tree.has(node, kBlock)) blocks.push_back(node);
    if (tree.first_child(node) != kNoNode && !tree.has(node, kString)) continue;
    if (tree.has(node, kBlock)) return false;  // an empty one
    const std::string_view gap = tree.text().substr(done, tree[node].start - done);
    const bool first = done == 0;
    done = tree[node].end;
    const std::string_view type = tree.type(node);
    const bool may_start_line = brackets == 0 && !tree.has(node, kComment);
    brackets += static_cast<int>(is_any(type, {"(", "[", "{"})) - static_cast<int>(is_any(type, {")", "]", "}"}));
    const bool broken = first || gap.find('\n') != std::string_view::npos;
    node = tree.last_leaf(node);
    if (!may_start_line || !broken) continue;
    if (!is_blank(gap)) {  // a backslash is understood only right after code and before more of its statement
      if (first || std::ranges::count(gap, '\n') != std::ranges::count(gap, '\\')) return false;
      continue;
    }
    const std::string_view indent = gap.substr(gap.rfind('\n') + 1);
    while (indents.size() > 1 && indent.size() < indents.back().size()) indents.pop_back();
    if (!indents.empty() && !indent.starts_with(indents.back())) return false;
    if (indents.empty() || indent != indents.back()) indents.push_back(indent);
    if (indents.size() != blocks.size() + 1 || indent.find('\f') != std::string_view::npos) return false;
  }
  return true;
}

void annotate_statement(Tree& tree, NodeId node) {
  const NodeId list = tree.parent(node);
  if (tree.has(node, kComment)) {
    const bool coding = tree[node].start < 256 && tree.text(node).find("coding") != std::string_view::npos &&
                        std::ranges::count(tree.text().substr(0, tree[node].start), '\n') < 2;
    if (coding || (tree[node].start == 0 && tree.text(node).starts_with("#!"))) tree.mark(node, kDirective);
  } else if (tree.has(node, kExpressionStatement) && tree.contains(tree.only_child(node), kString)) {
    NodeId value = node + 1;
    while (unwrap(tree, value) != value) value = unwrap(tree, value);
    if (!tree.has(value, kString)) return;
    tree.mark(node, kDirective | kApart);
    if (*tree.children(list) == node && (list == 0 || tree.has(tree.parent(list), kScope))) tree.mark(node, kDocstring);
  }
}

void annotate(Tree& tree) {
  std::set<std::string_view> hidden;  // built-in names that the program may give another meaning
  bool all_hidden = false;
  const auto is_builtin = [](std::string_view name) {
    return is_any(name, {"range", "len", "ord", "map", "filter", "sorted"});
  };
  for (NodeId node = 1; node < tree.size(); ++node) {
    const std::string_view type = tree.type(node);
    if (tree.has(node, kName)) {
      const std::string_view text = tree.text(node);
      annotate_reflection(tree, node);
      if (is_builtin(text) && tree.field(node) != "function" && is_variable(tree, node)) hidden.insert(text);
      all_hidden |= is_any(text, {"builtins", "__builtins__", "globals"});
    }
    all_hidden |= type == "wildcard_import";
    annotate_scoping(tree, node);
    annotate_statement(tree, node);
    if (type == "string" && !tree.contains(node, kCompact)) tree.mark(node, kAtom | kLiteral);
    if (is_any(type, {"list", "dictionary", "tuple"}) && tree[node].after == node + 3) tree.mark(node, kLiteral);
  }
  for (NodeId node = 1; node < tree.size() && !all_hidden; ++node) {
    if (tree.type(node) != "call" || !is_builtin(tree.text(node + 1)) || hidden.contains(tree.text(node + 1))) continue;
    tree.mark(node, kBuiltin);
    const NodeId loop = tree.parent(node);
    if (tree.text(node + 1) == "range" && tree.type(loop) == "for_statement" && tree.type(loop + 1) == "for" &&
        tree.has(tree.child(loop, "left"), kName)) {
      tree.mark(loop, kRangeLoop);
    }
  }
  if (!is_indented_as_parsed(tree)) tree.mark(0, kVerbatim | kOpaque);
}

}  // namespace

Language facts() {
  Language language;
  language.name = "python";
  language.aliases = {"py", "python3"};
  language.extensions = {".py"};
  language.signs = {"def ", "print("};
  language.grammar = tree_sitter_python();
  language.reserved_words = split_list(
      "and as assert async await break case class cls continue def del elif else except exec finally for from global "
      "if "
      "import in is lambda match nonlocal not or pass print raise return self super try type while with yield");
  for (const char* level : {"or", "and", "< <= > >= == != in is", "|", "^", "&", "<< >>", "+ -", "* / // % @", "**"}) {
    language.precedence.push_back(split_list(level));
  }
  language.precedence[2].insert(language.precedence[2].end(), {"is not", "not in"});
  language.awkward_starts = split_list("* ** await not");
  language.line_breaks = LineBreaks::kIndent;
  language.lexis = Lexis::kPython;
  language.joined_comment = "#";
  Forms& forms = language.forms;
  forms.dead_statements = {"@1 = #",     "@1 = None", "@1 = []",
                           "@1 = {}",    "@1 = \"\"", "@1 = False",
                           "@1 = # + #", "pass",      "if False:\n\t@1 = #"};
  forms.negation = "not ";
  forms.truth = "True";
  forms.falsehood = "False";
  forms.while_loop = "while True:\n\tif not $0:\n\t\tbreak\n$1";
  forms.counted_loop = "@1 = $3\n@2 = $2\nwhile @1 < @2:\n\t$0 = @1\n\t@1 += 1\n$1";
  forms.range_loop = "@1 = $2\nwhile @1:\n\t$0 = @1[0]\n\t@1 = @1[1:]\n$1";
  forms.no_statement = "pass";
  forms.conditional_return = "return $1 if $0 else $2";
  forms.upconversions = {{"True", "1"}, {"False", "0"}};
  forms.opposites = {{"is", "is not"}, {"in", "not in"}};
  forms.either_quote = forms.snake_case = true;
  language.annotate = annotate;
  language.name_use = name_use;
  language.function_name = function_name;
  language.kind_of = kind_of;
  language.commutes = commutes;
  language.hazards = hazards;

  language.assign(kFunction, "function_definition");
  language.assign(kScope | kClosure,
                  "function_definition lambda class_definition list_comprehension set_comprehension "
                  "dictionary_comprehension generator_expression");
  language.assign(kScope, "module");
  language.assign(kMembers | kOwner, "class_definition");
  language.assign(kDecorator, "decorator");
  language.assign(kName, "identifier");
  language.assign(kComment, "comment");
  language.assign(kSpace, "line_continuation");
  language.assign(kAtom, "string_content import_prefix");
  language.assign(kVerbatim, "string type print_statement exec_statement type_alias_statement");
  language.assign(kCompact,
                  "unary_operator keyword_argument default_parameter slice list_splat dictionary_splat decorator "
                  "list_splat_pattern dictionary_splat_pattern interpolation");
  language.assign(kDynamic, "exec_statement");
  language.assign(kStatementList, "module block");
  language.assign(kBlock, "block");
  language.assign(kExpressionStatement, "expression_statement");
  language.assign(kEmpty, "pass_statement");
  language.assign(kJump, "return_statement raise_statement break_statement continue_statement");
  language.assign(kReturn, "return_statement");
  language.assign(kIf, "if_statement");
  language.assign(kElse, "else_clause");
  language.assign(kLoop, "for_statement while_statement");
  language.assign(kWhile, "while_statement");
  language.assign(kHandler, "try_statement with_statement");
  language.assign(kHoisted,
                  "yield await global_statement nonlocal_statement import_statement import_from_statement "
                  "match_statement type_alias_statement");
  language.assign(kSuspends, "yield");
  language.assign(kApart, "case_clause");
  language.assign(kLiteral, "integer float true false none");
  language.assign(kTight,
                  "identifier integer float true false none string attribute subscript call parenthesized_expression "
                  "list dictionary set tuple list_comprehension set_comprehension dictionary_comprehension "
                  "generator_expression");
  language.assign(kString, "string concatenated_string");
  language.assign(kParentheses, "parenthesized_expression");
  language.assign(kUnary, "unary_operator not_operator await");
  language.assign(kBinary, "binary_operator boolean_operator comparison_operator");
  language.assign(kConditional, "conditional_expression");
  language.assign(kAssignment, "assignment augmented_assignment named_expression as_pattern");
  return language;
}

}  // namespace cognate::syntax::python
