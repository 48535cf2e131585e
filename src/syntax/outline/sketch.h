#pragma once

// Where the functions of a text are. A syntax tree gives this, and so does a scan of tokens where the grammar fails.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/tree.h"

namespace cognate::syntax {

/// Bytes of a text.
struct Span {
  uint32_t start = 0;
  uint32_t end = 0;

  bool empty() const { return start == end; }
  std::string_view in(std::string_view text) const { return text.substr(start, end - start); }
  bool operator==(const Span&) const = default;
};

struct FunctionSketch {
  Span code;
  Span name;
  /// The start of all that declares it, such as decorators, `export` or `template <>`.
  uint32_t declaration = 0;
  std::vector<Span> decorators;
  Span docstring;
  /// The owners that its own header names, as in `void A::B::f()`.
  std::vector<Span> qualifiers;
};

struct OwnerSketch {
  Span extent;
  Span name;
  bool is_namespace = false;
};

struct Sketch {
  std::vector<FunctionSketch> functions;
  std::vector<OwnerSketch> owners;
  std::vector<Span> comments;  // in source order
  /// The start of each function whose end was not found.
  std::vector<uint32_t> unclosed;
};

/// Without white space at its end.
Span span_of(const Tree& tree, NodeId node);
FunctionSketch sketch_function(const Tree& tree, NodeId function);
Sketch sketch_of(const Tree& tree);

}  // namespace cognate::syntax
