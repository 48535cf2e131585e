#include "syntax/scopes.h"

#include <gtest/gtest.h>

#include <map>

namespace cognate::syntax {
namespace {

/// The source, with each renamable variable's number after its name.
std::string numbered(std::string_view source) {
  const Tree tree = std::get<Tree>(Tree::parse_fragment(source, default_language()));
  std::map<uint32_t, int, std::greater<>> marks;
  int number = 0;
  for (const Binding& binding : find_bindings(tree)) {
    if (!binding.renamable) continue;
    ++number;
    for (const auto& occurrence : binding.occurrences) marks[tree[occurrence.node].end - tree.source_start()] = number;
  }
  std::string text(source);
  for (const auto& [offset, mark] : marks) text.insert(offset, std::to_string(mark));
  return text;
}

/// Each case is written as `numbered` should give it.
void expect_numbering(std::initializer_list<std::string> cases) {
  for (const std::string& expected : cases) {
    std::string source = expected;
    std::erase_if(source, [](char letter) { return letter >= '1' && letter <= '9'; });
    EXPECT_EQ(numbered(source), expected);
  }
}

TEST(Scopes, ResolvesShadowingAndHoisting) {
  expect_numbering({
      "function f1(a2) { { let a3 = a3; } return f1(a2, b, c.a, {a: a2}); }",
      "(a1) => { b2 = c3(); if (a1) { var b2; } function c3() {} }",
      "function (a1) { var a1; for (let i2 of a1) i2; for (var k3 in a1); return i, k3; }",
      "function (a1 = b) { var b2; return b2; }",
      "function () { try {} catch (e1) { e1; } return e; }",
      "function (s1) { switch (s1) { case 0: let s2; } a: for (;;) break a; }",
      "function () { const g1 = function h2() { h2(); }; return g1, h; }",
      "function (k1) { return { [k1](k2) { return k2; } }; }",
      "function () { return class { static { var v1; } m() { return v; } }; }",
  });
}

TEST(Scopes, FollowsPatterns) {
  expect_numbering({
      "function ({a1, b: c2, [a1]: d3 = e, f4 = c2, ...g5}, [h6, ...i7]) { return {a1, h6, e}; }",
      "function (a1) { ({a1, b} = x); [a1, c] = x; for (a1 of x); return `${a1}`; }",
  });
}

TEST(Scopes, LeavesWhatOtherCodeCanSee) {
  expect_numbering({
      "var a = 0; function f(b1) { return a + b1; }",
      "export function f(a1) {}",
      "import {a} from 'x'; export {a};",
      "const f1 = (a2) => f1(a2);",
      "method(a1) { return method(a1); }",
      "function () { class K {} return new K(); }",
      "function (Tag, x1) { return <Tag>{x1}</Tag>; }",
  });
}

TEST(Scopes, DeclinesWhereItCannotBeSure) {
  expect_numbering({
      "function f(a) { eval('a'); return (b1) => b1; }",
      "function (a) { with (o) { a; } }",
      "function (x1) { try {} catch (e) { var e = x1; } return e; }",
      "function (g, x1) { { function g() {} } return g; }",
      "function (arguments, __proto__) { return {__proto__}; }",
  });
}

}  // namespace
}  // namespace cognate::syntax
