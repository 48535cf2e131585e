#pragma once

#include <cstdint>

namespace cognate::syntax {

using NodeId = int32_t;
constexpr NodeId kNoNode = -1;

using Traits = uint64_t;

/// What a node is to the code that serves every language. A language gives traits to node types, and to single nodes.
enum Trait : Traits {
  // Tokens and layout.
  kComment = 1ULL << 0,
  kAtom = 1ULL << 1,          // one token, though the grammar gives it children
  kSpace = 1ULL << 2,         // white space that the grammar names; it is left out of the tree
  kVerbatim = 1ULL << 3,      // inside it, only the names of variables may change
  kKeepsGap = 1ULL << 4,      // a token before which the white space must stay
  kCompact = 1ULL << 5,       // its punctuation is written without spaces
  kUnterminated = 1ULL << 6,  // a statement whose semicolon is left out
  kClosing = 1ULL << 7,       // a token that ends a statement, whatever follows on its line
  kDirective = 1ULL << 8,     // a comment or a statement that means something where it stands
  kDocstring = 1ULL << 9,     // also a comment that the program may read
  kDescribes = 1ULL << 59,    // a doc comment, though it neither starts with `/**` nor has a function for a sibling
  kOpens = 1ULL << 60,        // a keyword after which lines are indented, as after a bracket
  kCloses = 1ULL << 61,       // one that ends this
  kUnindented = 1ULL << 62,   // a token that must be in the first column

  // Names and scopes.
  kName = 1ULL << 10,       // may declare or refer to a variable
  kScope = 1ULL << 11,      // holds declarations
  kMembers = 1ULL << 12,    // a scope that is the body of a class
  kOutside = 1ULL << 13,    // belongs to the scope around the one that it stands in, as a default value may
  kFunction = 1ULL << 14,   // an example of its own
  kClosure = 1ULL << 15,    // may run at another time than the code around it
  kDynamic = 1ULL << 16,    // can reach the variables around it by name, as `eval` can
  kOpaque = 1ULL << 17,     // any variable inside it may be reached by name
  kUncertain = 1ULL << 18,  // a name of which no variable may be renamed
  kKeywordCall = 1ULL << 19,
  kAliased = 1ULL << 20,  // parameters that can be assigned under another name

  // Statements.
  kStatementList = 1ULL << 21,  // its children are statements
  kBlock = 1ULL << 22,
  kExpressionStatement = 1ULL << 23,
  kDeclaration = 1ULL << 24,
  kEmpty = 1ULL << 25,
  kJump = 1ULL << 26,  // never reaches the next statement
  kReturn = 1ULL << 27,
  kContinue = 1ULL << 28,
  kIf = 1ULL << 29,
  kElse = 1ULL << 30,
  kLoop = 1ULL << 31,
  kWhile = 1ULL << 32,
  kFor = 1ULL << 33,        // with an initializer, a condition and an update
  kRangeLoop = 1ULL << 34,  // over Python's built-in `range`
  kLabelled = 1ULL << 35,
  kHandler = 1ULL << 36,  // runs code after an exception inside it
  kHoisted = 1ULL << 37,  // has an effect even if it never runs
  kApart = 1ULL << 38,    // a child of a statement list before which no statement may be put

  // Expressions.
  kTight = 1ULL << 39,  // needs no parentheses as an operand
  kParentheses = 1ULL << 40,
  kUnary = 1ULL << 41,
  kBinary = 1ULL << 42,
  kConditional = 1ULL << 43,
  kAssignment = 1ULL << 44,
  kLiteral = 1ULL << 45,  // evaluating it has no effect, and nothing can change its value
  kString = 1ULL << 46,
  kBuiltin = 1ULL << 47,      // a call of a built-in function that nothing hides
  kAbbreviable = 1ULL << 48,  // has a `Language::short_form`
  kCast = 1ULL << 49,
  kSuspends = 1ULL << 50,  // makes its function a generator

  // What describes a function.
  kDecorator = 1ULL << 51,  // a decorator, annotation or attribute, inside the function's node or just before it
  kOwner = 1ULL << 52,      // a class, namespace or the like, whose name qualifies those of the functions inside it

  kDamaged = 1ULL << 63,  // is, holds or is near something that the grammar could not read
};

/// The built-in type that a value is sure to have. A kInteger is never NaN.
enum class Kind : uint8_t { kUnknown, kInteger, kNumber, kString, kBoolean, kNull };

inline bool is_numeric(Kind kind) { return kind == Kind::kInteger || kind == Kind::kNumber; }

/// Who else can see the name of a variable.
enum class Exposure : uint8_t {
  kPrivate,       // no one: renaming it keeps behaviour
  kFunctionName,  // code that asks a function for its name
  kParameter,     // callers, as a keyword
  kFixed,         // anyone
};

/// What one occurrence of a name does.
struct NameUse {
  /// The scope node that it declares the name in; kNoNode for a reference.
  NodeId declares_in = kNoNode;
  /// A scope node whose variable of the same name, if it has one, is the same variable.
  NodeId shares_with = kNoNode;
  /// The first node that can see the declaration.
  NodeId visible_from = 0;
  /// The name of its type. If that turns out to be a variable, this is an expression that was misread.
  NodeId type_name = kNoNode;
  /// For a parameter: the name of its function, if all calls of that may be in sight.
  NodeId parameter_of = kNoNode;
  /// The expression whose value it writes, if there is one.
  NodeId value = kNoNode;
  /// The variable is sure to have a value from the node `set_from` to the end of the node `set_in`.
  NodeId set_in = kNoNode;
  NodeId set_from = 0;
  /// Of what it writes if there is no `value`; with static types, of the variable.
  Kind kind = Kind::kUnknown;
  Exposure exposure = Exposure::kPrivate;
  bool writes = false;
  /// It may be left without a value, or be changed by another name.
  bool unsteady = false;
  /// The name also serves as a key, as in `{a}`, so renaming must spell the key out.
  bool shorthand = false;
  /// A function takes this name for its own.
  bool names_function = false;
  /// From here on, its scope declares no variable of this name, as after `nonlocal`.
  bool outer = false;
  /// The extent of the declaration is uncertain, so no variable of this name may be renamed.
  bool uncertain = false;
};

}  // namespace cognate::syntax
