#include "data/readers/line_reader.h"

#include <utility>

#include "base/text.h"

namespace cognate::data {

bool LineReader::fill() {
  buffer_ = stream_.peek(lines_ + 1);
  stream_.skip(buffer_.size());
  used_ = 0;
  if (buffer_.empty()) return false;
  if (!utf16_mark_) {
    utf16_mark_ = utf16_byte_order_mark(buffer_);
    if (buffer_.starts_with(*utf16_mark_)) buffer_.erase(0, utf16_mark_->size());
  }
  if (utf16_mark_->empty()) return true;
  std::string units = *utf16_mark_ + std::exchange(held_back_, {}) + buffer_;
  const char last_high_byte = units[units.size() - (*utf16_mark_ == "\xff\xfe" ? 1 : 2)];
  if ((last_high_byte & 0xfc) == 0xd8) {
    held_back_ = units.substr(units.size() - 2);
    units.resize(units.size() - 2);
  }
  buffer_ = decode_text(units);
  return true;
}

std::optional<LineReader::Line> LineReader::next() {
  Line line{lines_ + 1, {}, false};
  for (bool ended = false; !ended;) {
    if (used_ == buffer_.size() && !fill()) {
      if (line.text.empty() && !line.too_long) return std::nullopt;
      break;
    }
    const std::string_view rest = std::string_view(buffer_).substr(used_);
    std::string_view part = rest.substr(0, rest.find('\n'));
    part = part.substr(0, part.find('\r'));
    // LF, CRLF and a lone CR each end one line.
    const bool completes_crlf = std::exchange(after_carriage_return_, false) && rest.starts_with('\n');
    ended = part.size() < rest.size();
    after_carriage_return_ = ended && rest[part.size()] == '\r';
    used_ += part.size() + (ended ? 1 : 0);
    ended &= !completes_crlf;
    line.too_long |= line.text.size() + part.size() > kMaxLineBytes;
    if (!line.too_long) line.text += part;
  }
  ++lines_;
  line.text = line.too_long ? "" : decode_text(line.text);
  return line;
}

}  // namespace cognate::data
