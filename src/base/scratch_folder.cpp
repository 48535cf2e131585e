#include "base/scratch_folder.h"

#include <cstdlib>

#include "base/error.h"
#include "base/text.h"

namespace cognate {

ScratchFolder::ScratchFolder() {
  std::error_code missing;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(missing);
  std::string name = (parent / "cognate-XXXXXX").string();
  if (missing || mkdtemp(name.data()) == nullptr) {
    throw InputError("cannot make a temporary folder; set TMPDIR to a folder that can be written to");
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace cognate
