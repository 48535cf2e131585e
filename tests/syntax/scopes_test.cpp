#include "syntax/scopes.h"

#include <gtest/gtest.h>

#include <map>

namespace cognate::syntax {
namespace {

/// The source, with each renamable variable's number after its name.
std::string numbered(std::string_view source, std::string_view language) {
  const Tree tree = std::get<Tree>(Tree::parse_fragment(source, *language_named(language)));
  const Scopes scopes(tree);
  std::map<uint32_t, int, std::greater<>> marks;
  int number = 0;
  for (const Binding& binding : scopes.bindings) {
    if (binding.exposure != Exposure::kPrivate) continue;
    ++number;
    for (const auto& occurrence : binding.occurrences) marks[tree[occurrence.node].end - tree.source_start()] = number;
  }
  std::string text(source);
  for (const auto& [offset, mark] : marks) text.insert(offset, std::to_string(mark));
  return text;
}

/// Each case is written as `numbered` should give it.
void expect_numbering(std::initializer_list<std::string> cases, std::string_view language = "javascript") {
  for (const std::string& expected : cases) {
    std::string source = expected;
    std::erase_if(source, [](char letter) { return letter >= '1' && letter <= '9'; });
    EXPECT_EQ(numbered(source, language), expected);
  }
}

TEST(Scopes, ResolvesShadowingAndHoisting) {
  expect_numbering({
      "function f(a1) { { let a2 = a2; } return f(a1, b, c.a, {a: a1}); }",
      "(a1) => { b2 = c3(); if (a1) { var b2; } function c3() {} }",
      "function (a1) { var a1; for (let i2 of a1) i2; for (var k3 in a1); return i, k3; }",
      "function (a1 = b) { var b2; return b2; }",
      "function () { try {} catch (e1) { e1; } return e; }",
      "function (s1) { switch (s1) { case 0: let s2; } a: for (;;) break a; }",
      "function () { const g1 = function h() { h(); }, k = () => {}; return g1(), h, k.name; }",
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
      "const f = (a1) => f(a1);",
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

TEST(Scopes, TypeScript) {
  expect_numbering(
      {
          "function f(a1: A, {b2}: B, c3?: typeof a1): a1 is T { return [a1 as A, b2, c3!]; }",
          "constructor(private a: A, b1: B) { this.c = a + b1; }",
          "function f(a, b1) { enum E { a, c = a } return b1; }",
      },
      "typescript");
}

TEST(Scopes, Python) {
  expect_numbering(
      {
          "def f(a, *b):\n  c1 = a.c(c=c1)\n  for d2, (e3, *g4) in b: del d2",
          "def f():\n  a1 = [a2 for a2 in a1 if (b3 := a2)]\n  return b3",
          "def f():\n  a1 = b2 = 0\n  def g3(c4=a1):\n    nonlocal a1\n    global b\n    a1 = b = c4\n  g3()",
          "def f():\n  def g1(a): return a\n  def h(b): pass\n  return g1(a=0), h",
          "def f():\n  a1 = 0\n  class K:\n    a = 0\n    def m(self): return a1",
          "def f():\n  a1 = b = 0\n  return f'{a1:{a1}} {b=}'",
          "def f():\n  a = 0\n  return locals()",
          "def f():\n  with g() as (a1, b2): pass\n  try: import c\n  except E as e3: return e3, c",
          "def f():\n  a = b1 = 0\n  match b1:\n    case [a]: pass",
      },
      "python");
}

TEST(Scopes, Java) {
  expect_numbering(
      {
          "void f(int a1) { b = a1; int b2 = this.a + a1; for (int c3 : c) a(c3); b2++; }",
          "void f(int a, int b1) { new K(b1) { int g() { return a; } }; }",
          "void f() { try (R r1 = g()) { r1.h(); } catch (E e2) { r.h(e2); } g(x3 -> x3::x); }",
          "void f(Object o1) { if (o1 instanceof K k) g(k); }",
          "record R(int a) { R(int a) { this.a = a; } }",
      },
      "java");
}

TEST(Scopes, Go) {
  expect_numbering(
      {
          "func (r1 T) f(a2 int) (e3 error) { b4, e3 := g(a2); { a5 := a2; _ = a5 }; return r1.a(b4) }",
          "func f(a int, b1 int) { _ = T{a: b1}; _ = map[int]int{b1: 0}; var g2 func(b int) }",
          "func f(v1 any) { switch v2 := v1.(type) { case int: g(v2) } }",
      },
      "go");
}

TEST(Scopes, CAndCpp) {
  expect_numbering(
      {
          "int f(int a1, char** b2) { c = 0; int c3[a1], *d4 = &c3[a1]; extern int e; return s.a + ::a + sizeof(a1); }",
          "#define SUM (a + b)\n#define GET(s, m) s.m\nint f(int a, int c1, int d) { return SUM + c1 + GET(p, d); }",
          "int f(int a) { CHECK(0); return a; }",
          "int f(int a1) { auto g2 = [a1, &b](int c3) { return a1 + c3; }; for (auto& d4 : d) g2(d4); }",
          "int f(int a1, int b) { a1 * b; return b; }",
      },
      "cpp");
}

}  // namespace
}  // namespace cognate::syntax
