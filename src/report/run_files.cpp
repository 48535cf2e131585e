#include "report/run_files.h"

#include <spdlog/spdlog.h>

#include "base/json.h"
#include "data/readers/line_reader.h"

namespace cognate::report {

void write_samples(const fs::path& path, const Samples& samples) { write_file_atomically(path, to_text(samples)); }

Samples read_samples(const fs::path& path) {
  if (!fs::exists(path)) return {};
  return with_json_file(path, [](const Json& document) { return document.get<Samples>(); });
}

Curves read_metrics(const fs::path& path) {
  constexpr size_t kLongestLine = 16 << 10;
  Curves curves;
  if (!fs::exists(path) || fs::is_empty(path)) return curves;
  bool warned = false;
  data::LineReader lines(data::InputStream(path.string()));
  while (const auto line = lines.next()) {
    if (is_blank(line->text)) continue;
    const Json entry = Json::parse(line->text.substr(0, kLongestLine), nullptr, /*allow_exceptions=*/false);
    if (!entry.contains("step") || !entry["step"].is_number()) {
      if (std::exchange(warned, true)) continue;
      spdlog::warn("{}:{}: this is no whole line of figures; such lines are left out", printable(path.string()),
                   line->number);
      continue;
    }
    const auto step = entry["step"].get<double>();
    for (const auto& [key, value] : entry.items()) {
      if (value.is_number()) curves[key].push_back({step, value.get<double>()});
    }
  }
  return curves;
}

}  // namespace cognate::report
