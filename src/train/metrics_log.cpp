#include "train/metrics_log.h"

#include <fcntl.h>

#include <fstream>

#include "formats/json_file.h"

namespace cognate::train {

MetricsLog::MetricsLog(const fs::path& path, int64_t step) : file_(path, O_WRONLY | O_CREAT | O_APPEND) {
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
  line.update({{"lr", report.rate},
               {"gradient_norm", report.gradient_norm},
               {"tokens", progress.tokens},
               {"seconds", progress.seconds},
               {"tokens_per_second", pace.tokens_per_second},
               {"flops_per_second", pace.flops_per_second},
               {"data_wait", pace.wait_share},
               {"memory_bytes", report.memory_bytes}});
  if (report.loss_scale)
    line.update({{"loss_scale", *report.loss_scale}, {"skipped_steps", progress.scaler.skipped_steps}});
  for (const auto& [name, value] : report.validation) line["valid_" + name] = value;
  file_.write(formats::to_text(line, -1));
}

}  // namespace cognate::train
