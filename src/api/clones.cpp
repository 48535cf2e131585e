#include "cognate/clones.h"

#include <spdlog/spdlog.h>

#include "api/indexed_sources.h"
#include "api/line_output.h"
#include "api/outputs.h"
#include "base/hash.h"
#include "clones/baseline.h"
#include "clones/finder.h"
#include "clones/reports.h"

namespace cognate {
namespace {

void check_clone_options(const CloneOptions& options) {
  const auto check = [](const char* flag, std::optional<double> value, double least) {
    if (!value || (*value >= least && *value <= 1)) return;
    throw InputError("{} is {}; give a number from {} to 1", flag, *value, least);
  };
  check("--threshold", options.threshold, -1);
  check("--overlap", options.overlap, 0);
  if (options.update_baseline && options.baseline.empty())
    throw InputError("--update-baseline needs the file to write; add --baseline FILE");
  if (options.pairs && !(options.baseline + options.sarif + options.html).empty())
    throw InputError("a baseline, SARIF and HTML hold groups; leave out --pairs");
}

bool writes_baseline(const CloneOptions& options) {
  std::error_code missing;
  return !options.baseline.empty() && (options.update_baseline || !fs::exists(options.baseline, missing));
}

data::FileUses list_uses(const CloneOptions& options) {
  data::FileUses uses;
  writes_baseline(options) ? uses.write(options.baseline, api::kBaseline) : uses.read(options.baseline, "the baseline");
  if (!options.sarif.empty()) uses.write(options.sarif, api::kSarif);
  if (!options.html.empty()) uses.write(options.html, api::kReport);
  return uses;
}

/// One that is to be written again may be damaged, as by a merge.
std::optional<clones::Baseline> read_baseline(const CloneOptions& options) try {
  if (std::error_code missing; !fs::exists(options.baseline, missing)) return std::nullopt;
  return clones::Baseline::read(options.baseline);
} catch (const InputError& error) {
  if (!options.update_baseline) throw;
  spdlog::warn("the baseline's settings are not kept: {}", error.what());
  return std::nullopt;
}

/// With no groups yet. A baseline's settings hold, or a gate would change its mind as the sources change.
Clones choose_settings(const CloneOptions& options, const std::optional<clones::Baseline>& baseline,
                       uint64_t fingerprint, clones::Finder& finder) {
  Clones settings;
  std::string origin;
  if (options.threshold) {
    settings.threshold = *options.threshold;
    origin = "as given";
  } else if (baseline && baseline->model == to_hex(fingerprint)) {
    settings.threshold = baseline->threshold;
    settings.overlap = baseline->overlap;
    origin = "as in the baseline";
  } else {
    if (baseline && !options.update_baseline)
      spdlog::warn("the baseline was made with another model or precision; renew it with --update-baseline");
    const clones::Calibration calibration = finder.calibrate();
    settings.threshold = calibration.threshold;
    settings.overlap = baseline && baseline->overlap > 0 ? baseline->overlap : clones::kUsualOverlap;
    origin = "calibrated: " + calibration.meaning;
  }
  settings.overlap = options.overlap.value_or(settings.overlap);
  settings.meaning = fmt::format("the threshold is a cosine of {}, {}", settings.threshold, origin);
  if (settings.overlap > 0) {
    settings.meaning += fmt::format(
        "; a pair must also have an overlap of {}, the share of its tokens in common but for variables and layout",
        settings.overlap);
  }
  return settings;
}

Clones look_for_clones(const ModelSource& model, const std::vector<std::string>& folders, const CloneOptions& options) {
  check_clone_options(options);
  const std::optional<clones::Baseline> baseline = read_baseline(options);
  const api::IndexedSources sources(model, api::open_model(model), folders, options, infer::IndexedText::kCode,
                                    list_uses(options));
  const uint64_t fingerprint = sources.indexer.fingerprint();
  clones::Finder finder(sources.functions, sources.embedder, fingerprint, sources.indexer.stem_for(folders, false),
                        sources.indexer.stem_for(folders, true));
  Clones found = choose_settings(options, baseline, fingerprint, finder);
  if (!options.threshold) spdlog::info("{}", found.meaning);
  found.groups = finder.find(found.threshold, found.overlap, options.pairs);

  if (baseline && !options.update_baseline) {
    found.known = baseline->remove_known(found.groups, finder.sign(found.groups), options.baseline);
  } else if (!options.baseline.empty()) {
    clones::Baseline::of(found, finder.sign(found.groups), fingerprint, options.baseline).write(options.baseline);
    spdlog::info("wrote {} to the baseline {}", counted(std::ssize(found.groups), "group"),
                 printable(options.baseline));
  }
  if (!options.sarif.empty()) api::write_whole(options.sarif, clones::make_sarif(found, folders.front()));
  if (!options.html.empty()) api::write_whole(options.html, clones::make_page(found));
  return found;
}

}  // namespace

Clones find_clones(const ModelSource& model, const std::vector<std::string>& sources, const CloneOptions& options) {
  return api::with_plain_errors([&] { return look_for_clones(model, sources, options); });
}

}  // namespace cognate
