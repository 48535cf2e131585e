#pragma once

#include <array>
#include <string>
#include <string_view>

#include "augment/draft.h"
#include "base/random.h"

namespace cognate::augment {

// A transform returns false if it declines, having found nothing that it can safely change.
bool remove_comments(Draft& draft, Random& random);
bool reformat(Draft& draft, Random& random);
bool borrow_names(Draft& draft, Random& random);
bool rename_variables(Draft& draft, Random& random);
bool mangle_identifiers(Draft& draft, Random& random);
bool insert_dead_code(Draft& draft, Random& random);
bool subsample_lines(std::string& text, Random& random);

struct Transform {
  std::string_view name;
  std::string_view help;
  double default_probability;
  /// Exactly one is set. Those on text run last, and also on code that does not parse.
  bool (*on_draft)(Draft&, Random&) = nullptr;
  bool (*on_text)(std::string&, Random&) = nullptr;
};

/// In the order in which they apply.
inline constexpr std::array kTransforms{
    Transform{"remove_comments", "Removes every comment.", 0.5, remove_comments},
    Transform{"reformat", "Changes indentation, spacing, line breaks and quotes.", 0.5, reformat},
    Transform{"borrow_names", "Gives most local variables misleading names from other programs of the corpus.", 0.5,
              borrow_names},
    Transform{"rename_variables", "Gives most of the remaining local variables made-up names.", 0.4, rename_variables},
    Transform{"mangle_identifiers", "Gives all remaining local variables one-letter or two-letter names.", 0.4,
              mangle_identifiers},
    Transform{"insert_dead_code", "Inserts statements that have no effect.", 0.3, insert_dead_code},
    Transform{"subsample_lines", "Drops about a tenth of the lines, which can change behaviour.", 0.25, nullptr,
              subsample_lines},
};

}  // namespace cognate::augment
