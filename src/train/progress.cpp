#include "train/progress.h"

#include "formats/json_file.h"

namespace cognate::train {

constexpr const char* kProgressFile = "progress.json";

void Progress::advance(const data::Batch& batch, double step_seconds) {
  ++step;
  position = batch.end;
  mark = batch.mark;
  seconds += step_seconds;
  for (const data::Example& example : batch.examples) {
    add_to(tally, example.tally);
    for (const data::Tokens& view : example.views) tokens += std::ssize(view);
  }
}

void Progress::write(const fs::path& checkpoint) const {
  write_new_file(checkpoint / kProgressFile, formats::to_text({{"step", step},
                                                               {"position", position},
                                                               {"tokens", tokens},
                                                               {"seconds", seconds},
                                                               {"corpus_records", mark.records},
                                                               {"corpus_digest", mark.digest},
                                                               {"tally", tally},
                                                               {"first_validation", first_validation}}));
}

Progress Progress::read(const fs::path& checkpoint) {
  return formats::with_json_file(checkpoint / kProgressFile, [](const formats::Json& saved) {
    return Progress{saved.at("step"),
                    saved.at("position"),
                    saved.at("tokens"),
                    saved.at("seconds"),
                    {saved.at("corpus_records"), saved.at("corpus_digest")},
                    saved.at("tally").get<Tally>(),
                    saved.at("first_validation").get<tasks::Scores>()};
  });
}

}  // namespace cognate::train
