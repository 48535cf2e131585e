#include "syntax/languages/ruby_names.h"

#include "syntax/languages/marks.h"

namespace cognate::syntax::ruby {
namespace {

bool is_parameter(const Tree& tree, NodeId name) {
  const std::string_view type = tree.type(tree.parent(name));
  return type.ends_with("_parameters") || type == "destructured_parameter" ||
         (type.ends_with("_parameter") && tree.field(name) == "name");
}

bool is_assigned(const Tree& tree, NodeId name) {
  const std::string_view type = tree.type(tree.parent(name));
  const std::string_view field = tree.field(name);
  if (is_any(type, {"assignment", "operator_assignment"})) return field == "left";
  if (is_any(type, {"for", "in_clause", "match_pattern", "test_pattern"})) return field == "pattern";
  return is_any(type, {"left_assignment_list", "destructured_left_assignment", "rest_assignment", "exception_variable",
                       "array_pattern", "find_pattern", "alternative_pattern", "parenthesized_pattern", "as_pattern",
                       "keyword_pattern"});
}

/// The splats of a pattern have the node types of parameters.
bool makes_new_variable(const Tree& tree, NodeId name) {
  return is_parameter(tree, name) && !tree.type(tree.parent(tree.parent(name))).ends_with("_pattern");
}

bool names_method(const Tree& tree, NodeId name) {
  const std::string_view type = tree.type(tree.parent(name));
  return tree.field(name) == "method" || is_any(type, {"alias", "undef", "setter"}) ||
         (tree.field(name) == "name" && tree.has(tree.parent(name), kFunction));
}

class VariableFinder {
 public:
  explicit VariableFinder(Tree& tree) : tree_(tree) {}

  void run() {
    for (NodeId node = 1; node < tree_.size(); ++node) {
      while (frames_.size() > 1 && tree_[frames_.back().scope].after <= node) frames_.pop_back();
      const std::string_view type = tree_.type(node);
      if (tree_.has(node, kScope)) open(node);
      if (type == "identifier") visit_name(node);
      // `send` takes the name of a method in these.
      if (type == "simple_symbol" && tree_.text(node).starts_with(':')) visit_method(node, tree_.text(node).substr(1));
      if (type == "string_content") visit_method(node, tree_.text(node));
      if (type == "regex") visit_captures(node);
      if (is_any(type, {"pair", "keyword_pattern"}) && tree_.child(node, "value") == kNoNode) visit_shorthand(node);
      if (type.starts_with("heredoc_")) visit_heredoc(node);
    }
    doubt_names(tree_, doubted_);
  }

 private:
  struct Frame {
    NodeId scope;
    bool sees_outside;
    NameSet variables;
  };

  void open(NodeId scope) {
    frames_.push_back({scope, !tree_.has(scope, kFunction | kOwner) && tree_.type(scope) != "singleton_class", {}});
    // These parts of a definition belong to the code around it.
    for (const char* field : {"object", "superclass", "value", "name"}) {
      const NodeId part = tree_.child(scope, field);
      if (part == kNoNode || (tree_.has(scope, kFunction) && tree_.field(part) == "name")) continue;
      for (const std::string_view word : words_of(tree_.text(part))) doubted_.insert(word);
    }
  }

  bool is_variable(std::string_view name) const {
    for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame) {
      if (frame->variables.contains(name)) return true;
      if (!frame->sees_outside) break;
    }
    return false;
  }

  void declare(NodeId node, std::string_view name) {
    frames_.back().variables.insert(name);
    last_declaration_ = node;
  }

  void visit_name(NodeId node) {
    const std::string_view name = tree_.text(node);
    if (makes_new_variable(tree_, node) ||
        ((is_assigned(tree_, node) || is_parameter(tree_, node)) && !is_variable(name))) {
      declare(node, name);
      tree_.mark(node, kDeclaration);
    } else if (names_method(tree_, node) || !is_variable(name)) {
      tree_.unmark(node, kName);
      visit_method(node, name);
      if (tree_.field(node) == "method" && tree_.parent(node) + 1 == node && is_variable(name)) visit_command(node);
    }
  }

  /// After a variable, `a -b`, `a /b` and `a [b]` are operations. The grammar takes them for calls with an argument.
  void visit_command(NodeId name) {
    if (tree_.text().substr(tree_[name].end).starts_with('(')) return;
    tree_.mark(0, kVerbatim | kOpaque);
  }

  void visit_method(NodeId node, std::string_view name) {
    const NodeId call = tree_.field(node) == "method" ? tree_.parent(node) : kNoNode;
    const NodeId receiver = tree_.child(call, "receiver");
    const bool is_quoted = tree_.type(node) != "identifier";
    if (is_any(name, {"binding", "eval", "local_variables", "debugger", "byebug"})) tree_.mark(node, kDynamic);
    if (is_any(name, {"instance_eval", "class_eval", "module_eval"})) {
      const NodeId arguments = tree_.child(call, "arguments");
      if (is_quoted || (arguments != kNoNode && tree_.type(tree_.only_child(arguments)) != "block_argument")) {
        tree_.mark(node, kDynamic);
      }
    }
    // A block's binding, and a method's list of parameters, show the variables of other code.
    const bool reflects =
        name == "binding" ? is_quoted || receiver != kNoNode : name == "parameters" && receiver != kNoNode;
    if (reflects || name == "set_trace_func") tree_.mark(0, kOpaque);
  }

  /// `/(?<a>.)/ =~ b` assigns to `a`.
  void visit_captures(NodeId regex) {
    if (tree_.type(tree_.next_code(regex)) != "=~" && tree_.type(tree_.parent(regex)) != "parenthesized_statements") {
      return;
    }
    for (const std::string_view word : words_of(tree_.text(regex))) {
      const std::string_view before = tree_.text().substr(0, word.data() - tree_.text().data());
      if (!before.ends_with("(?<") && !before.ends_with("(?'")) continue;
      doubted_.insert(word);
      declare(regex, word);
    }
  }

  /// `{a:}` reads `a`, and as a pattern assigns to it.
  void visit_shorthand(NodeId pair) {
    for (const std::string_view word : words_of(tree_.text(pair))) {
      doubted_.insert(word);
      if (tree_.type(pair) == "keyword_pattern") declare(pair, word);
      if (word == "binding") tree_.mark(pair, kDynamic);
    }
  }

  /// The text of a heredoc sees the variables of the place that announces it, not those of its own.
  void visit_heredoc(NodeId node) {
    if (tree_.type(node) == "heredoc_beginning") announced_.push_back(node);
    if (tree_.type(node) != "heredoc_body" || announced_.empty()) return;
    const bool moved = std::ranges::any_of(announced_, [&](NodeId start) {
      return last_declaration_ > start || tree_.enclosing(start, kScope) != frames_.back().scope;
    });
    if (moved && mentions(tree_.text(node), "#{")) {
      for (const NodeId start : announced_) tree_.mark(start, kDynamic);
      tree_.mark(node, kDynamic);
    }
    announced_.erase(announced_.begin());
  }

  Tree& tree_;
  std::vector<Frame> frames_{{0, false, {}}};
  std::vector<NodeId> announced_;  // heredocs whose text is still to come
  NodeId last_declaration_ = 0;
  NameSet doubted_{"it"};
};

}  // namespace

void find_variables(Tree& tree) {
  VariableFinder(tree).run();
  if (mentions(tree.text(), "TracePoint")) tree.mark(0, kOpaque);
}

std::optional<NameUse> name_use(const Tree& tree, NodeId name) {
  if (!is_plain_name(tree.text(name))) return std::nullopt;
  if (!tree.has(name, kDeclaration)) return NameUse{};
  const bool keyword = tree.type(tree.parent(name)) == "keyword_parameter" && tree.field(name) == "name";
  return NameUse{.declares_in = std::max(tree.enclosing(name, kScope), 0),
                 .visible_from = name,
                 .exposure = keyword ? Exposure::kParameter : Exposure::kPrivate};
}

}  // namespace cognate::syntax::ruby
