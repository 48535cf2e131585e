#include "formats/import/importers.h"

namespace cognate::formats {

ModelFiles::ModelFiles(const std::string& source) : name_(source), folder_(source) {
  if (hub::is_address(source)) folder_ = repository_.emplace(source).folder();
}

bool ModelFiles::has(const std::string& file) const {
  if (fs::path(file).is_absolute() || file.find("..") != std::string::npos) {
    throw InputError("{} names the file {}, which is outside it; put the file inside", printable(name_),
                     printable(file));
  }
  return repository_ ? repository_->fetch(file) : fs::exists(folder_ / file);
}

bool ModelFiles::has_tokenizer(const std::string& within) const {
  if (has(within + "tokenizer.model")) return true;
  has(within + "tokenizer_config.json");  // whose settings come before those of the other files
  if (has(within + "tokenizer.json")) return true;
  for (const char* file : {"special_tokens_map.json", "added_tokens.json", "merges.txt"}) has(within + file);
  return has(within + "vocab.json") || has(within + "vocab.txt");
}

}  // namespace cognate::formats
