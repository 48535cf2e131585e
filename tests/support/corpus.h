#pragma once

#include <gmock/gmock.h>
#include <zlib.h>

#include "base/files.h"
#include "data/readers/corpus_reader.h"
#include "support/refusal.h"
#include "support/scratch.h"

namespace cognate::data {

class Corpus : public testing::Test {
 protected:
  std::vector<Record> records(const std::vector<std::string>& inputs, const ReadOptions& options = {}) {
    CorpusReader reader(inputs, options);
    std::vector<Record> found;
    while (auto record = reader.next()) found.push_back(std::move(*record));
    broken = reader.broken();
    return found;
  }
  /// The values of one field, record after record.
  static std::vector<std::string> column(const std::vector<Record>& from, std::string_view field) {
    std::vector<std::string> values;
    values.reserve(from.size());
    for (const Record& record : from) values.emplace_back(record.text(field));
    return values;
  }
  std::vector<std::string> programs(const fs::path& input, const ReadOptions& options = {}) {
    std::vector<std::string> found;
    for (const Record& record : records({input.string()}, options)) {
      found.insert(found.end(), record.programs().begin(), record.programs().end());
    }
    return found;
  }
  std::vector<std::string> rows(const std::string& text) { return programs(scratch.write("rows.jsonl", text)); }
  std::string refusal(const fs::path& input, const ReadOptions& options = {}) {
    return test::refusal([&] { programs(input, options); });
  }

  fs::path write_gzip(const std::string& text) {
    fs::path path = scratch.path() / "rows.jsonl.gz";
    gzFile file = gzopen(path.c_str(), "wb");
    gzwrite(file, text.data(), text.size());
    gzclose(file);
    return path;
  }

  static std::string numbered_rows(int count, char name = 'f') {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format("{{\"code\": \"{}({})\"}}\n", name, i);
    return text;
  }

  test::Scratch scratch;
  int64_t broken = 0;
};

}  // namespace cognate::data
