#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "data/readers/item.h"

namespace cognate::data {

/// Outputs make a notebook much larger than its code.
constexpr size_t kMaxNotebookBytes = 64 << 20;

/// The code cells of a Jupyter notebook.
struct Notebook {
  struct Cell {
    std::string code;
    std::vector<int64_t> lines;  // for each of its lines, where that stands in the file
  };

  std::string language = "python";
  std::vector<Cell> cells;
};

std::variant<Notebook, Broken> read_notebook(std::string_view text);

}  // namespace cognate::data
