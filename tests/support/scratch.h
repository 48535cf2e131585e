#pragma once

#include <fstream>
#include <string>
#include <string_view>

#include "base/scratch_folder.h"

namespace cognate::test {

class Scratch : public ScratchFolder {
 public:
  std::filesystem::path write(const std::string& name, std::string_view bytes) const {
    std::filesystem::path file = path() / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << bytes;
    return file;
  }
};

}  // namespace cognate::test
