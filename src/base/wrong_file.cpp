#include "base/wrong_file.h"

#include "base/error.h"
#include "base/text.h"

namespace cognate {

void refuse_failed_download(std::string_view head, const fs::path& path) {
  const std::string name = printable(path.string());
  if (head.empty()) throw InputError("{} is empty; download or copy it again", name);
  std::string text = lower_case(decode_text(head.substr(0, 1024)));
  text.erase(0, text.find_first_not_of(" \t\r\n"));
  if (text.starts_with("version https://git-lfs")) {
    throw InputError("{} is a Git LFS pointer, not the file itself; run `git lfs pull` in its repository", name);
  }
  for (const std::string_view opening : {"<!doctype", "<html", "<head", "<body", "<?xml", "<!--"}) {
    if (!text.starts_with(opening)) continue;
    throw InputError("{} is a web page (HTML), which a failed download left; download the file itself", name);
  }
}

}  // namespace cognate
