#pragma once

// A record for the task `types` has three lists, with an entry for each labelled name: `leads`, the text since the name
// before it; `names`; and `labels`. One that was made from source code has `lines` too.

#include "data/sampling/batch.h"
#include "data/store/record_store.h"
#include "models/model.h"

namespace cognate::tasks {

/// As much of a record as fits in one input.
struct TypedWindow {
  data::Tokens ids;
  std::vector<data::Label> names;  // a name's `id` is its place in the record's lists
};

/// Every name is in one window, tokenized on its own. `alpha` and `random` are for subword sampling.
std::vector<TypedWindow> cut_into_windows(const data::Record& record, const models::Description& description,
                                          double alpha = 0, const Random& random = Random(0));

/// The types of a corpus's first examples, the commonest first.
std::vector<std::string> collect_types(const data::RecordStore& corpus);

}  // namespace cognate::tasks
