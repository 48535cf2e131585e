#pragma once

#include "data/read_options.h"

namespace cognate::tasks {

data::Items refine_searchable(data::Record record, data::Use use);
data::Items refine_documented(data::Record record, data::Use use);
data::Items refine_documented_first_edition(data::Record record, data::Use use);

}  // namespace cognate::tasks
