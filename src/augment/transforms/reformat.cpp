#include <array>

#include "augment/listing.h"
#include "augment/transforms.h"

namespace cognate::augment {

bool reformat(Listing& listing, Random& random) {
  const char quote = random.chance(0.5) ? '"' : '\'';
  return listing.lay_out({.indent = random.pick(std::to_array<std::string_view>({"  ", "  ", "    ", "\t"})),
                          .quote = listing.language->forms.either_quote ? quote : '\0',
                          .spaced = random.chance(0.8),
                          .joins_lines = random.chance(0.2)});
}

}  // namespace cognate::augment
