#pragma once

#include "data/read_options.h"

namespace cognate::tasks {

/// CodeSearchNet's. The tokens come first, since `code` may hold the docstring.
std::vector<data::Column> documented_columns();

data::Items preprocess_searchable(data::Record record, data::Use use);
data::Items preprocess_documented(data::Record record, data::Use use);
data::Items preprocess_documented_first_edition(data::Record record, data::Use use);

}  // namespace cognate::tasks
