#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <utility>

#include "base/files.h"
#include "data/discover/languages.h"
#include "data/readers/file_reader.h"
#include "data/readers/source/source_text.h"
#include "data/readers/source/split_source.h"
#include "syntax/tree.h"

namespace cognate::data {
namespace {

class SourceFile final : public FileReader {
 public:
  SourceFile(CorpusFile file, ReadOptions options) : file_(std::move(file)), options_(std::move(options)) {}

 private:
  bool read_more(Items& items) override {
    if (std::exchange(done_, true)) return false;
    items = read();
    return true;
  }

  Items read() const {
    if (::access(file_.path.c_str(), R_OK) != 0) return {Broken{1, "the file cannot be read"}};
    if (!fs::is_regular_file(file_.path)) return {Broken{1, "source code must be a regular file"}};
    const std::string text = read_source(file_.path);
    if (is_binary(text))
      return {file_.found ? Item(Skipped{"binary file"}) : Broken{1, "the file is binary, not text"}};
    if (file_.skip_if_minified && is_minified(file_.path, text)) return {Skipped{"minified file"}};
    if (const size_t limit = source_limit(file_.path); fs::file_size(file_.path) > limit) {
      return {Broken{1, fmt::format("the file is over {} MiB", limit >> 20)}};
    }
    return split_source(text, file_.language, options_);
  }

  CorpusFile file_;
  ReadOptions options_;
  bool done_ = false;
};

}  // namespace

std::unique_ptr<FileReader> open_source_file(const CorpusFile& file, const ReadOptions& options) {
  return std::make_unique<SourceFile>(file, options);
}

}  // namespace cognate::data
