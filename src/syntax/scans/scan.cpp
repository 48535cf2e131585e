#include "syntax/scans/scan.h"

namespace cognate::syntax {

Sketch scan(std::string_view source, Lexis lexis) {
  const Tokens tokens(source, lexis);
  Sketch sketch = lexis == Lexis::kGo           ? scans::go(tokens)
                  : lexis == Lexis::kJavaScript ? scans::javascript(tokens)
                  : lexis == Lexis::kPython     ? scans::python(tokens)
                                                : scans::declarations(tokens, lexis);
  sketch.comments = tokens.comments();
  return sketch;
}

}  // namespace cognate::syntax
