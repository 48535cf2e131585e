#include "data/readers/input_stream.h"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/error.h"
#include "base/text.h"
#include "data/readers/tables/arrow.h"

namespace cognate::data {

constexpr unsigned kBlockBytes = 1 << 17;

InputStream::InputStream(const std::string& path) : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) {
    const std::string reason = std::generic_category().message(errno);
    throw InputError("{}: cannot open it: {}; check the path and its permissions", printable(path_), reason);
  }
  gzbuffer(file_.get(), kBlockBytes / 2);
}

InputStream InputStream::of_rows(const std::string& path) {
  InputStream stream(path);
  if (const std::optional<tables::Format> format = arrow_format_of(stream.peek())) {
    stream.decoder_ = open_with_arrow(path, *format);
    stream.file_.reset();
    stream.block_.clear();
  }
  return stream;
}

std::string_view InputStream::peek(int64_t line) {
  if (used_ < block_.size()) return std::string_view(block_).substr(used_);
  block_.resize(kBlockBytes);
  used_ = 0;
  if (decoder_) {
    block_.resize(decoder_->read(block_.data(), kBlockBytes));
    return block_;
  }
  // The call that meets a fault may still give data, and the next call would forget the fault.
  int code = Z_OK;
  gzerror(file_.get(), &code);
  const int count = code == Z_OK ? gzread(file_.get(), block_.data(), kBlockBytes) : 0;
  gzerror(file_.get(), &code);
  block_.resize(std::max(count, 0));
  if (count > 0 || code == Z_OK) return block_;
  const std::string reason = code == Z_BUF_ERROR ? "the gzip file is truncated"
                             : code == Z_ERRNO   ? std::generic_category().message(errno)
                                                 : "the gzip data is damaged";
  throw InputError("{}{}: {}; copy or download the file again", printable(path_),
                   line > 0 ? fmt::format(":{}", line) : "", reason);
}

size_t InputStream::read(char* buffer, size_t size) {
  size_t done = 0;
  while (done < size) {
    const size_t count = peek().copy(buffer + done, size - done);
    if (count == 0) break;
    skip(count);
    done += count;
  }
  return done;
}

}  // namespace cognate::data
