#include "api/line_output.h"

#include <unistd.h>

#include <cstring>
#include <system_error>

#include "base/error.h"
#include "base/text.h"

namespace cognate::api {

LineOutput::LineOutput(const std::string& path) : name_(path.empty() ? "standard output" : printable(path)) {
  if (!path.empty() && (fs::is_regular_file(path) || !fs::exists(path))) staged_.emplace(path);
  const char* mode = path.ends_with(".gz") ? "wb" : "wT";
  file_.reset(path.empty() ? gzdopen(::dup(STDOUT_FILENO), mode)
                           : gzopen(staged_ ? staged_->path().c_str() : path.c_str(), mode));
  if (!file_) throw InputError("cannot write to {}: {}; choose another output", name_, std::strerror(errno));
}

void LineOutput::finish() {
  check(gzclose(file_.release()) == Z_OK);
  if (staged_) staged_->commit();
}

void LineOutput::check(bool written) const {
  if (!written) throw std::system_error(errno, std::generic_category(), "cannot write to " + name_);
}

void write_whole(const std::string& path, std::string_view text) {
  LineOutput output(path);
  output.write(text);
  output.finish();
}

}  // namespace cognate::api
