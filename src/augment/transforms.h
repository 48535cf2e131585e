#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/random.h"

namespace cognate::augment {

class Draft;
struct Listing;

// A transform returns false if it declines, having found nothing that it can safely change.
bool hide_docstring(Draft& draft, Random& random);
bool remove_comments(Draft& draft, Random& random);
bool eliminate_dead_code(Draft& draft, Random& random);
bool fold_constants(Draft& draft, Random& random);
bool exchange_loops(Draft& draft, Random& random);
bool invert_branches(Draft& draft, Random& random);
bool swap_operands(Draft& draft, Random& random);
bool reorder_statements(Draft& draft, Random& random);
bool insert_dead_code(Draft& draft, Random& random);
bool upconvert_types(Draft& draft, Random& random);
bool compress(Draft& draft, Random& random);
bool compress_layout(Listing& listing, Random& random);
bool beautify(Draft& draft, Random& random);
bool beautify_layout(Listing& listing, Random& random);
bool reformat(Listing& listing, Random& random);
bool hide_name(Draft& draft, Random& random);
bool hide_parameters(Draft& draft, Random& random);
bool borrow_names(Draft& draft, Random& random);
bool rename_variables(Draft& draft, Random& random);
bool mangle_identifiers(Draft& draft, Random& random);
bool subsample_lines(std::string& text, Random& random);

enum class Behaviour : uint8_t { kKept, kMayChange };

struct Transform {
  std::string_view name;
  std::string_view help;
  Behaviour behaviour;
  double default_probability;
  /// The stages of a variant, at least one of which is set. Only the last also runs on code that does not parse.
  bool (*on_draft)(Draft&, Random&) = nullptr;
  bool (*on_listing)(Listing&, Random&) = nullptr;
  bool (*on_text)(std::string&, Random&) = nullptr;
};

/// In the order in which they apply within each stage.
inline constexpr std::array kTransforms{
    Transform{"hide_docstring", "Removes docstrings and documentation comments.", Behaviour::kMayChange, 0.5,
              hide_docstring},
    Transform{"remove_comments", "Removes every comment.", Behaviour::kKept, 0.5, remove_comments},
    Transform{"eliminate_dead_code", "Removes code that never runs, and unused variables.", Behaviour::kKept, 0.3,
              eliminate_dead_code},
    Transform{"fold_constants", "Replaces constant expressions by their values.", Behaviour::kKept, 0.3,
              fold_constants},
    Transform{"exchange_loops", "Turns `for` loops into `while` loops, and back.", Behaviour::kKept, 0.3,
              exchange_loops},
    Transform{"invert_branches", "Negates conditions and exchanges their branches.", Behaviour::kKept, 0.3,
              invert_branches},
    Transform{"swap_operands", "Exchanges the sides of comparisons and of commutative operators.", Behaviour::kKept,
              0.3, swap_operands},
    Transform{"reorder_statements", "Exchanges neighbouring statements that are independent.", Behaviour::kKept, 0.3,
              reorder_statements},
    Transform{"insert_dead_code", "Inserts statements that have no effect.", Behaviour::kKept, 0.3, insert_dead_code},
    Transform{"upconvert_types", "Writes `1` for `true`, or wider types.", Behaviour::kMayChange, 0.1, upconvert_types},
    Transform{"compress", "Shortens statements and literals, and removes white space.", Behaviour::kKept, 0.2, compress,
              compress_layout},
    Transform{"beautify", "Adds braces, and gives the conventional layout.", Behaviour::kKept, 0.2, beautify,
              beautify_layout},
    Transform{"reformat", "Changes indentation, spacing, line breaks and quotes.", Behaviour::kKept, 0.5, nullptr,
              reformat},
    Transform{"hide_name", "Gives the function itself a misleading name.", Behaviour::kMayChange, 0.5, hide_name},
    Transform{"hide_parameters", "Gives misleading names to parameters that callers may pass by keyword.",
              Behaviour::kMayChange, 0.8, hide_parameters},
    Transform{"borrow_names", "Gives most local variables misleading names from other programs of the corpus.",
              Behaviour::kKept, 0.5, borrow_names},
    Transform{"rename_variables", "Gives most of the remaining local variables made-up names.", Behaviour::kKept, 0.4,
              rename_variables},
    Transform{"mangle_identifiers", "Gives all remaining local variables the shortest names.", Behaviour::kKept, 0.4,
              mangle_identifiers},
    Transform{"subsample_lines", "Drops about a tenth of the lines.", Behaviour::kMayChange, 0.25, nullptr, nullptr,
              subsample_lines},
};

}  // namespace cognate::augment
