#include "base/text.h"
#include "data/readers/input_stream.h"
#include "metrics/overlap.h"
#include "tasks/finetune/prediction_files.h"
#include "tasks/generation/spec.h"

namespace cognate::tasks {

/// `data` holds rows, or lines like those of the predictions.
Scores score_summaries_file(const TaskSpec& spec, const std::string& predictions, const std::string& data) {
  const Answers answers(predictions, /*json=*/false);
  Scores sums;
  size_t count = 0;
  const auto add_summary = [&](const std::string& row, std::string_view truth) {
    sums["bleu"] += metrics::sentence_bleu(answers.of(row).front(), truth);
    ++count;
  };
  if (trimmed(decode_text(data::InputStream(data).peek())).starts_with('{')) {
    for (data::CorpusReader rows = read_true_rows(spec, data); const auto record = rows.next();) {
      add_summary(index_of(*record), record->text("docstring"));
    }
  } else {
    const Answers references(data, /*json=*/false);
    for (const auto& [row, text] : references.all()) add_summary(row, text.front());
  }
  return averaged(sums, count);
}

}  // namespace cognate::tasks
