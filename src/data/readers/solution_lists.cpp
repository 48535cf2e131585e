// ContraCode's file for clone detection: one JSON list that holds a list of solutions for each problem.

#include <algorithm>
#include <utility>

#include "base/json.h"
#include "data/readers/rows.h"

namespace cognate::data {
namespace {

constexpr size_t kMaxListsBytes = 1 << 30;

class SolutionLists final : public FileReader {
 public:
  SolutionLists(InputStream stream, const ReadOptions& options) : path_(stream.path()), rows_(path_, options) {
    for (std::string_view block; !(block = stream.peek()).empty(); stream.skip(block.size())) {
      if (text_.append(block).size() <= kMaxListsBytes) continue;
      throw InputError("{} is over 1 GiB; write it as JSON Lines, with one list on each line", printable(path_));
    }
    text_ = decode_text(text_);
    advance_to(text_.find('[') + 1);
  }

 private:
  bool read_more(Items& items) override {
    advance_to(text_.find_first_not_of(", \t\r\n", at_));
    if (at_ < text_.size() && text_[at_] == ']' && is_blank(std::string_view(text_).substr(at_ + 1))) return false;
    const size_t end = end_of_list();
    const auto list = SortedJson::parse(std::string_view(text_).substr(at_, end - at_), nullptr, false);
    if (!list.is_array() || !std::ranges::all_of(list, &SortedJson::is_string)) {
      throw InputError("{}:{}: expected a list of strings, but found: {}; the file must be one JSON list of such lists",
                       printable(path_), line_, at_ == end ? "its end" : printable(text_.substr(at_, 60), 40));
    }
    if (!list.empty()) items.push_back(rows_.read_variants(list.get<std::vector<std::string>>(), line_));
    advance_to(end);
    return true;
  }

  /// After the first bracket outside a string, other than the one at `at_`.
  size_t end_of_list() const {
    bool quoted = false;
    for (size_t at = at_ + 1; at < text_.size(); ++at) {
      if (!quoted && (text_[at] == ']' || text_[at] == '[' || text_[at] == '{')) return at + 1;
      if (text_[at] == '"') quoted = !quoted;
      if (text_[at] == '\\') ++at;
    }
    return text_.size();
  }

  void advance_to(size_t place) {
    for (; at_ < std::min(place, text_.size()); ++at_) line_ += text_[at_] == '\n' ? 1 : 0;
  }

  std::string path_;
  RowReader rows_;
  std::string text_;
  size_t at_ = 0;
  int64_t line_ = 1;
};

}  // namespace

bool starts_solution_lists(std::string_view start) {
  std::string head = decode_text(start.substr(0, 256));
  std::erase_if(head, [](char letter) { return is_blank({&letter, 1}); });
  return head.starts_with("[[");
}

std::unique_ptr<FileReader> open_solution_lists(InputStream stream, const ReadOptions& options) {
  return std::make_unique<SolutionLists>(std::move(stream), options);
}

}  // namespace cognate::data
