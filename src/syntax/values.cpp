#include "syntax/values.h"

#include <charconv>

#include "syntax/shapes.h"

namespace cognate::syntax {
namespace {

constexpr int64_t kNoResult = Values::kVariable;

int64_t calculate(std::string_view operation, int64_t left, int64_t right) {
  if (operation == "+") return left + right;
  if (operation == "-") return left - right;
  if (operation == "*") return left * right;
  if (operation == "&") return left & right;
  if (operation == "|") return left | right;
  if (operation == "^") return left ^ right;
  if (operation == "<<") return right < 31 ? left << right : kNoResult;
  if (operation == ">>") return right < 31 ? left >> right : kNoResult;
  if (operation == "%") return right > 0 ? left % right : kNoResult;
  if (operation == "//") return right > 0 ? left / right : kNoResult;
  if (operation == "/") return right > 0 && left % right == 0 ? left / right : kNoResult;
  if (!is_comparison(operation)) return kNoResult;
  if (operation[0] == '!') return left != right;
  if (left == right) return operation.back() == '=';
  return operation[0] == (left < right ? '<' : '>');
}

class Evaluator {
 public:
  Evaluator(const Tree& tree, const Scopes& scopes, Values& values)
      : tree_(tree), scopes_(scopes), values_(values), language_(tree.language()), readable_(tree.size()) {}

  /// A variable is assumed to keep the kind of its first value; assumptions that a write refutes are dropped.
  void run() {
    for (const Binding& binding : scopes_.bindings) variables_.push_back(survey(binding));
    constexpr int kRounds = 6;
    for (int round = 1;; ++round) {
      evaluate_all();
      if (language_.is_static || !drop_refuted()) return;
      if (round < kRounds) continue;
      for (Variable& variable : variables_) variable.refuted = true;
    }
  }

 private:
  struct Variable {
    const NameUse* first_write = nullptr;
    int writes = 0;
    bool refuted = false;
  };

  /// Also notes where the variable is sure to hold a value that only its own function can change.
  Variable survey(const Binding& binding) {
    Variable variable;
    const NodeId home = tree_.has(binding.scope, kClosure) ? binding.scope : tree_[binding.scope].closure;
    bool trusted = binding.exposure != Exposure::kFixed;
    for (const auto& [node, use] : binding.occurrences) {
      trusted &= !use.unsteady && (!use.writes || tree_[node].closure == home);
      if (use.writes && ++variable.writes == 1) variable.first_write = &use;
    }
    NodeId from = 0;
    NodeId until = 0;
    for (const auto& [node, use] : binding.occurrences) {
      if (!trusted || tree_[node].closure != home) continue;
      readable_[node] = from <= node && node < until;
      if (use.set_in != kNoNode && tree_[use.set_in].after > until) {
        from = use.set_from;
        until = tree_[use.set_in].after;
      }
    }
    return variable;
  }

  Kind kind_written(const NameUse& use) const {
    return use.value == kNoNode || language_.is_static ? use.kind : values_.kinds[use.value];
  }

  /// Children come before their parent, and a statement before the next.
  void evaluate_all() {
    std::ranges::fill(values_.kinds, Kind::kUnknown);
    std::ranges::fill(values_.constants, Values::kVariable);
    for (NodeId leaf = 1; leaf < tree_.size(); ++leaf) {
      for (NodeId node = leaf; node > 0 && tree_[node].after == leaf + 1; node = tree_.parent(node)) {
        if (tree_[node].named && !tree_.has(node, kDamaged)) evaluate(node);
      }
    }
  }

  void evaluate(NodeId node) {
    Kind& kind = values_.kinds[node];
    int64_t constant = kNoResult;
    bool steady = false;
    if (readable_[node]) {
      const Variable& variable = variables_[scopes_.places[node].binding];
      const NameUse& first = *variable.first_write;
      if (!variable.refuted) kind = kind_written(first);
      if (variable.writes == 1 && first.value != kNoNode && !language_.is_static) {
        constant = values_.constants[first.value];
      }
      steady = !language_.is_static || kind != Kind::kUnknown;  // unboxing can fail
    } else if (const NodeId inner = unwrap(tree_, node); inner != node) {
      kind = values_.kinds[inner];
      constant = values_.constants[inner];
      steady = values_.steady[inner];
    } else if (!tree_.has(node, kName)) {
      kind = language_.kind_of(tree_, node, values_.kinds);
      steady = tree_.has(node, kLiteral);
      if (kind != Kind::kUnknown) constant = steady ? literal_value(node) : operate(node, steady);
    }
    const bool fits = kind != Kind::kUnknown && constant >= 0 && constant <= INT32_MAX;
    values_.constants[node] = fits ? static_cast<int32_t>(constant) : Values::kVariable;
    values_.steady[node] = steady;
  }

  int64_t literal_value(NodeId node) const {
    const std::string_view text = tree_.text(node);
    if (values_.kinds[node] == Kind::kBoolean) return text == language_.forms.truth;
    int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool decimal = error == std::errc() && end == text.data() + text.size() && (text[0] != '0' || text == "0");
    return decimal ? value : kNoResult;
  }

  int64_t operate(NodeId node, bool& steady) const {
    if (tree_.has(node, kUnary)) {
      const NodeId operand = tree_.only_child(node);
      if (operand == kNoNode) return kNoResult;
      steady = tree_.type(node + 1) == "-" && values_.steady[operand] && is_numeric(values_.kinds[operand]);
      const bool known = values_.kinds[operand] == Kind::kBoolean && values_.constants[operand] >= 0;
      return known && is_any(tree_.type(node + 1), {"!", "not"}) ? 1 - values_.constants[operand] : kNoResult;
    }
    const std::optional<Binary> parts = binary_parts(tree_, node);
    if (!parts || !is_numeric(values_.kinds[parts->left]) || !is_numeric(values_.kinds[parts->right])) return kNoResult;
    const std::string_view operation = tree_.type(parts->operation);
    steady = is_any(operation, {"+", "-", "*"}) && values_.steady[parts->left] && values_.steady[parts->right];
    const int64_t left = values_.constants[parts->left];
    const int64_t right = values_.constants[parts->right];
    return left < 0 || right < 0 ? kNoResult : calculate(operation, left, right);
  }

  bool drop_refuted() {
    bool dropped = false;
    for (size_t i = 0; i < variables_.size(); ++i) {
      Variable& variable = variables_[i];
      if (variable.refuted || variable.writes < 2 || kind_written(*variable.first_write) == Kind::kUnknown) continue;
      variable.refuted = std::ranges::any_of(scopes_.bindings[i].occurrences, [&](const Binding::Occurrence& one) {
        return one.use.writes && kind_written(one.use) != kind_written(*variable.first_write);
      });
      dropped |= variable.refuted;
    }
    return dropped;
  }

  const Tree& tree_;
  const Scopes& scopes_;
  Values& values_;
  const Language& language_;
  std::vector<Variable> variables_;
  std::vector<bool> readable_;
};

}  // namespace

Values::Values(const Tree& tree, const Scopes& scopes)
    : kinds(tree.size()), constants(tree.size(), kVariable), steady(tree.size()) {
  if (tree.language().kind_of != nullptr) Evaluator(tree, scopes, *this).run();
}

}  // namespace cognate::syntax
