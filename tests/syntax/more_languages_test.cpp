// Functions, names and guessing in Rust, C#, Ruby and PHP.

#include <gmock/gmock.h>

#include <map>

#include "syntax/outline/outline.h"
#include "syntax/scopes.h"

namespace cognate::syntax::more_languages {
namespace {

using testing::ElementsAre;

/// "qualified name [decorators] doc" for each function.
std::vector<std::string> described(std::string_view source, std::string_view file) {
  std::vector<std::string> lines;
  const Outline found = std::get<Outline>(outline(source, *language_of_file(file)));
  for (const OutlinedFunction& function : found.functions) {
    std::string& line = lines.emplace_back(function.qualified_name);
    for (const std::string& decorator : function.decorators) line.append(" ").append(decorator);
    if (!function.doc.empty()) line.append(": ").append(function.doc);
  }
  return lines;
}

/// Each case has, after each name that may be renamed, the number of its variable.
void expect_variables(std::string_view language, std::initializer_list<std::string> cases) {
  for (const std::string& expected : cases) {
    std::string text = expected;
    std::erase_if(text, [](char letter) { return letter >= '1' && letter <= '9'; });
    const Tree tree = std::get<Tree>(Tree::parse_fragment(text, *language_named(language)));
    std::map<uint32_t, int, std::greater<>> marks;
    int number = 0;
    for (const Binding& binding : Scopes(tree).bindings) {
      if (binding.exposure != Exposure::kPrivate) continue;
      ++number;
      for (const auto& occurrence : binding.occurrences)
        marks[tree[occurrence.node].end - tree.source_start()] = number;
    }
    for (const auto& [offset, mark] : marks) text.insert(offset, std::to_string(mark));
    EXPECT_EQ(text, expected);
  }
}

TEST(MoreLanguages, OutlinesRust) {
  EXPECT_THAT(described(R"(//! About the crate.
fn first() {}
mod shapes {
    impl<'a, T> fmt::Display for &'a inner::Shape<T> {
        /// Writes it.
        ///
        /// In full.
        #[inline]
        #[cfg(test)]
        fn fmt(&self) { fn pad() {} }
    }
    trait Area {
        fn area(&self) -> f64;
        /** Twice that. */
        fn double(&self) -> f64 { 2.0 * self.area() }
    }
})",
                        "a.rs"),
              ElementsAre("first", "shapes::Shape::fmt #[inline] #[cfg(test)]: Writes it.\n\nIn full.",
                          "shapes::Shape::fmt::pad", "shapes::Area::double: Twice that."));
}

TEST(MoreLanguages, OutlinesCSharp) {
  EXPECT_THAT(described(R"(namespace Shop.Sales;
public class Cart<T> {
    #region Making
    public Cart() { }
    #endregion
    /// <summary>
    /// Adds an item to a <see cref="Cart"/>.
    /// </summary>
    /// <param name="item">Any &lt;T&gt;.</param>
    [Obsolete]
    public void Add(T item) { int Count() => 1; }
    public abstract void Clear();
    public int Stored { get; set; }
    /** How many. */
    public int Size { get { return 0; } }
    record Line { public static Line operator +(Line a, Line b) => a; }
})",
                        "a.cs"),
              ElementsAre("Shop.Sales.Cart.Cart", "Shop.Sales.Cart.Add [Obsolete]: Adds an item to a Cart.\nAny <T>.",
                          "Shop.Sales.Cart.Add.Count", "Shop.Sales.Cart.Size: How many.", "Shop.Sales.Cart.Line.+"));
}

TEST(MoreLanguages, OutlinesRuby) {
  EXPECT_THAT(described(R"(# frozen_string_literal: true
def top; end
module Shop
  class Sales::Cart < Base
    # Adds an item.
    # At the end.
    def add(item) = items << item
=begin
Makes one.
=end
    def self.make
    end
    class << self
      # Whether it is.
      private def empty?; end
    end
  end
end)",
                        "a.rb"),
              ElementsAre("top", "Shop::Sales::Cart::add: Adds an item.\nAt the end.",
                          "Shop::Sales::Cart::make: Makes one.", "Shop::Sales::Cart::empty?: Whether it is."));
}

TEST(MoreLanguages, OutlinesPhp) {
  EXPECT_THAT(described(R"(<?php
namespace Shop\Sales;
abstract class Cart {
    /**
     * Adds an item.
     */
    #[Route('/add')]
    public function add($item) {}
    abstract function clear();
}
namespace Pages;
?><p>function text() {}</p><?php
# Shows it.
function show() { ?> <b>it</b> <?php }
$hide = function () {};)",
                        "a.php"),
              ElementsAre(R"(Shop\Sales\Cart::add #[Route('/add')]: Adds an item.)", R"(Pages\show: Shows it.)",
                          R"(Pages\hide)"));
}

TEST(MoreLanguages, AnErrorCostsNoFunction) {
  EXPECT_THAT(described("impl A {\n  /// One.\n  fn a() { let x = ; }\n  fn b() {}\n}", "a.rs"),
              ElementsAre("A::a: One.", "A::b"));
  EXPECT_THAT(described("class A {\n  /// One.\n  void a() { int x = ; }\n  void b() {}\n}", "a.cs"),
              ElementsAre("A.a: One.", "A.b"));
  EXPECT_THAT(described("class A\n  # One.\n  def a\n    x = [1 2]\n  end\n  def b; end\nend", "a.rb"),
              ElementsAre("A::a: One.", "A::b"));
  EXPECT_THAT(described("<?php class A {\n  // One.\n  function a() { $x = ; }\n  function b() {}\n}", "a.php"),
              ElementsAre("A::a: One.", "A::b"));
}

TEST(MoreLanguages, ResolvesRust) {
  expect_variables("rust", {
                               "fn f(&self, a1: T) { let len2 = len(a1); let len2 = len2.len; P { len2, a: a1 } }",
                               "fn f(a1: T) { if let Some(b2) = b { b2 } else { b } for c3 in c { c3(a1) } }",
                               "fn f(a: T, b1: T, c: T) { println!(\"{a} {}\", b1.b); other!(c); }",
                               "fn f(a1: T) { match a1 { none => 0, Some(b2) if b2 => |c3| c3, None => b } }",
                               "#[get(\"/<id>\")] fn f(id: T) { id }",
                               "fn f(a: T) { include!(\"rest.rs\") }",
                           });
}

TEST(MoreLanguages, ResolvesCSharp) {
  expect_variables("csharp", {
                                 "public A(int a) : base(a) { var b1 = a; this.b = G(b: b1, c2 => c2); }",
                                 "void F() { while (G(out var a1)) H(a1); if (a is int b2) {} H(a, b2); }",
                                 "void F() { int a = 0, b = 0, c1 = 0; G(nameof(a), new { b, c = c1 }); }",
                                 "void F() { var a1 = 0; G(new B { a = a1 }, (int id) => id); }",
                                 "int P { set { var a1 = value; } }",
                             });
}

TEST(MoreLanguages, ResolvesRuby) {
  expect_variables("ruby", {
                               "def f(a1, k: a1) = [b, b2 = a1, b2, b(), c.b]",
                               "def f(a1) = a1.each { |b2| a1 = c3 = b2 } + c",
                               "def f(a, b1) = {a:, b: b1}",
                               "def f(a) = [a.map { |b1| b1 }, binding]",
                               "a = 0; a.times { |b1| a += b1 }",
                           });
}

TEST(MoreLanguages, ResolvesPhp) {
  expect_variables("php", {
                              "public function f($a) { $b1 = $this->b + A::$b; return \"$b1 $a\"; }",
                              "function f() { global $a; $b1 = $a; return function () use ($b1) { $c2 = $b1; }; }",
                              "function f() { $a = 0; return compact('a'); }",
                              "function () use ($a) { $b1 = $a; }",
                              "function f() { $a1 = '<?php function g() { $b = 0; } ?>'; }",
                              "<p><?php $a = 0; function f() { $a1 = 0; } ?></p>",
                          });
}

TEST(MoreLanguages, AreGuessedLastAndOnlyOnASign) {
  const auto guess = [](const char* code) -> std::string_view {
    const auto parsed = Tree::parse_any(code);
    return std::holds_alternative<Tree>(parsed) ? std::get<Tree>(parsed).language().name : "";
  };
  EXPECT_EQ(guess("pub fn f(&self) -> u8 { self.a }"), "rust");
  EXPECT_EQ(guess("public int F(out int a) { a = 0; return a; }"), "csharp");
  EXPECT_EQ(guess("def f(a)\n  a.b { |c| c }\nend"), "ruby");
  EXPECT_EQ(guess("public function f($a) { return $this->b[$a] . 'c'; }"), "php");
  EXPECT_EQ(guess("function f($a) { return $a; }"), "javascript");
  EXPECT_EQ(guess("public int F(int a) { return a; }"), "java");
  EXPECT_EQ(guess("this function is just some prose"), "");
  std::vector<std::string> added;
  for (const std::string& name : language_names()) {
    if (language_named(name)->was_plain_text) added.push_back(name);
  }
  EXPECT_THAT(added, testing::UnorderedElementsAre("rust", "csharp", "ruby", "php"));
  EXPECT_EQ(language_named("C#"), language_named("csharp"));
}

}  // namespace
}  // namespace cognate::syntax::more_languages
