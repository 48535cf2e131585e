#pragma once

#include <string>
#include <vector>

namespace cognate::data {

/// One input of a corpus: a file, a folder or a glob. Each record knows the source that it came from.
struct Source {
  std::string name;  // the last part of `input`, or all of it if another source ends the same way
  std::string input;
  double weight = 1;
};

/// `weights` is empty, or has one for each input.
std::vector<Source> make_sources(const std::vector<std::string>& inputs, const std::vector<double>& weights = {});

}  // namespace cognate::data
