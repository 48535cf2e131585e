#include "report/page.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "metrics/baselines.h"
#include "report/chart.h"
#include "report/html.h"

namespace cognate::report {
namespace {

constexpr std::string_view kStyle =
#include "page.css.inc"
    ;

std::string summarise(const Curves& curves) {
  std::string facts;
  const auto add = [&](std::string_view label, const char* key, const auto& format) {
    if (const auto curve = curves.find(key); curve != curves.end()) {
      facts += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", label, format(curve->second.back().value));
    }
  };
  const auto whole = [](double value) { return fmt::format("{:.0f}", value); };
  add("Step", "step", whole);
  add("Epoch", "epoch", whole);
  add("Loss", "loss", short_number);
  add("Tokens", "tokens", short_number);
  add("Time in steps", "seconds", [](double seconds) {
    return seconds < 120    ? fmt::format("{:.1f} s", seconds)
           : seconds < 7200 ? fmt::format("{:.1f} min", seconds / 60)
                            : fmt::format("{:.1f} h", seconds / 3600);
  });
  return "<dl>" + facts + "</dl>\n";
}

/// Each held-out score with its baselines, whose keys have one more word after `valid_`.
std::string draw_held_out(const Curves& curves, Steps steps) {
  constexpr std::string_view kValid = "valid_";
  std::map<std::string, std::vector<Line>> scores;
  for (const auto& [key, points] : curves) {
    if (!key.starts_with(kValid)) continue;
    const std::string name = key.substr(kValid.size());
    const std::string word = name.substr(0, name.find('_'));
    const bool baseline = word != name && std::ranges::count(metrics::kBaselines, word) > 0;
    std::vector<Line>& lines = scores[baseline ? name.substr(word.size() + 1) : name];
    lines.insert(baseline ? lines.end() : lines.begin(), {baseline ? word : "model", points});
  }
  std::string charts;
  for (const auto& [name, lines] : scores) charts += draw_chart("Held-out " + name, lines, steps);
  return charts;
}

std::string draw_curves(const Curves& curves) {
  if (curves.empty()) return "<p>No step has been logged yet.</p>\n";
  const auto [first, last] = std::ranges::minmax(curves.at("step"), {}, &Point::step);
  const Steps steps{first.step, last.step};
  std::string charts;
  const auto add = [&](std::string_view title, std::initializer_list<const char*> keys) {
    std::vector<Line> lines;
    for (const char* key : keys) {
      if (const auto curve = curves.find(key); curve != curves.end()) lines.push_back({key, curve->second});
    }
    if (!lines.empty()) charts += draw_chart(title, lines, steps);
  };
  add("Loss", {"loss", "mlm_loss"});
  add("Accuracy", {"accuracy", "mlm_accuracy", "parallel_accuracy", "denoising_accuracy", "back_translation_accuracy",
                   "queue_fill"});
  charts += draw_held_out(curves, steps);
  add("Learning rate", {"lr"});
  add("Gradient norm", {"gradient_norm"});
  add("Loss scale", {"loss_scale"});
  add("Throughput", {"tokens_per_second"});
  add("Share of time spent waiting", {"data_wait", "communication_wait"});
  add("Memory", {"memory_bytes"});
  return fmt::format("<p>The number under a curve is its last value.{}</p>\n<div class=\"charts\">\n{}</div>\n",
                     curves.contains("loss_scale") ? "" : " Loss scale: none, since the run is not in fp16.", charts);
}

std::string show_samples(const Samples& samples) {
  if (samples.empty()) return "<p>This run has recorded none.</p>\n";
  std::string html = "<p>Examples of the first step as the model got them: transformed, tokenized and cut.</p>\n";
  for (const std::vector<std::string>& views : samples) {
    html += "<div class=\"sample\">";
    for (const std::string& view : views) html += "<pre>\n" + escaped(view) + "</pre>";
    html += "</div>\n";
  }
  return html;
}

}  // namespace

std::string make_page(const fs::path& run, const std::map<std::string, double>& scores_at_start) {
  Curves curves = read_metrics(run / kMetricsFile);
  if (!curves.empty() && !scores_at_start.empty()) {
    const auto prepend = [&](const std::string& key, double value) {
      curves[key].insert(curves[key].begin(), {0, value});
    };
    prepend("step", 0);
    for (const auto& [name, score] : scores_at_start) prepend("valid_" + name, score);
  }
  const std::string name = fs::canonical(run).filename().string();
  return make_document(
      name, kStyle,
      fmt::format("<h1>{}</h1>\n{}<h2>Curves</h2>\n{}<h2>Sample pairs</h2>\n{}<h2>Config</h2>\n<pre>\n{}</pre>\n",
                  escaped(name), summarise(curves), draw_curves(curves), show_samples(read_samples(run / kSamplesFile)),
                  escaped(decode_text(read_file(run / kConfigFile, 16 << 20)))));
}

}  // namespace cognate::report
