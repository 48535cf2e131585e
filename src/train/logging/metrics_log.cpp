#include "train/logging/metrics_log.h"

#include <fcntl.h>

#include <fstream>

#include "formats/json_file.h"
#include "report/run_files.h"

namespace cognate::train {

MetricsLog::MetricsLog(const fs::path& run, int64_t step)
    : file_(run / report::kMetricsFile, O_WRONLY | O_CREAT | O_APPEND), events_(run, step) {
  const fs::path& path = file_.path();
  std::ifstream existing(path, std::ios::binary);
  uint64_t kept = 0;
  for (std::string line; std::getline(existing, line) && !existing.eof(); kept += line.size() + 1) {
    const formats::Json entry = formats::Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (entry.contains("step") && entry["step"] > step) break;
  }
  fs::resize_file(path, kept);
}

void MetricsLog::write(const Progress& progress, const StepReport& report, const Pace& pace) {
  formats::Json line{{"step", progress.step}, {"epoch", report.epoch}, {"loss", report.loss}};
  for (const auto& [name, value] : report.scores) line[name] = value;
  line.update({{"lr", report.lr},
               {"gradient_norm", report.gradient_norm},
               {"tokens", progress.tokens},
               {"seconds", progress.seconds},
               {"tokens_per_second", pace.tokens_per_second},
               {"flops_per_second", pace.flops_per_second},
               {"data_wait", pace.wait_share},
               {"memory_bytes", report.memory_bytes}});
  for (const auto& [name, value] : report.gpu) line[name] = value;
  if (pace.exchange_share > 0) line["communication_wait"] = pace.exchange_share;
  if (report.loss_scale)
    line.update({{"loss_scale", *report.loss_scale}, {"skipped_steps", progress.scaler.skipped_steps}});
  for (const auto& [name, value] : report.validation) line["valid_" + name] = value;
  file_.write(formats::to_text(line, -1));
  events_.write(line);
}

}  // namespace cognate::train
