#pragma once

// The functions of a source file, each with what describes it.

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/tally.h"
#include "syntax/tree.h"

namespace cognate::syntax {

struct OutlinedFunction {
  std::string code;
  std::string name;  // may be empty
  int line = 0;      // of the start of `code`
  /// The name after those of the namespaces, classes and functions around it. Empty if `name` is.
  std::string qualified_name;
  /// Its class, or the type of its receiver.
  std::string owner;
  /// Its docstring or doc comment, without quotes, markers and margin.
  std::string doc;
  /// The source from its doc comment or first decorator up to `code`, so `header + code` is a stretch of the file.
  /// Empty if neither stands before `code`.
  std::string header;
  /// As they are written, whether in `header` or in `code`.
  std::vector<std::string> decorators;
};

struct Outline {
  std::vector<OutlinedFunction> functions;  // in source order
  /// The functions that were not taken, by a reason that takes a count and a plural, such as "unclosed function".
  Tally left_out;
};

/// Fails only past a limit of size, depth or effort, and never for a syntax error. Of a file that parses, it gives
/// all that `extract_functions` does, with the same code, name and line.
std::variant<Outline, ParseFailure> outline(std::string_view source, const Language& language);

/// `code` without the docstring or the comments that hold `docstring`. A null `language` is guessed.
std::string without_description(std::string_view code, const Language* language, std::string_view docstring);

}  // namespace cognate::syntax
