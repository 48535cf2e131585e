#include "cli/self_test.h"

#include <spdlog/fmt/fmt.h>
#include <sys/wait.h>

#include <cmath>
#include <cstring>
#include <fstream>
#include <map>

#include "base/files.h"
#include "base/json.h"
#include "base/process/child_process.h"
#include "base/scratch_folder.h"
#include "base/text.h"
#include "kernels/autocast.h"
#include "kernels/device.h"
#include "report/run_files.h"

namespace cognate::cli {
namespace {

constexpr std::chrono::seconds kTimeForAll{50};
constexpr const char* kOutOfTime = "the time ran out";

constexpr const char* kTinyConfig = R"(
run: {device: cpu, threads: 1, timeout: 20}
data: {vocab_size: 500, max_length: 128}
model: {width: 64, layers: 2, dropout: 0}
objective: {queue: 64}
optimizer: {lr: 1.0e-4, warmup_steps: 0}
train: {steps: 4, batch_size: 16, precision: fp32}
log: {every: 1}
)";

using Settings = std::vector<std::string>;

struct Comparison {
  std::string name;
  Settings model;  // for both runs
  Settings way;    // for the one that is tested
  double tolerance;
};

double tolerance_of(at::ScalarType precision) {
  return precision == at::kFloat ? 1e-3 : precision == at::kHalf ? 2e-2 : 1e-1;
}

std::vector<Comparison> comparisons_for_cpu() {
  const Settings split{"train.micro_batch_tokens=256", "train.gradient_checkpointing=true"};
  const double tolerance = tolerance_of(at::kFloat);
  return {{"transformer, in micro-batches", {"model.dropout=0.1"}, split, tolerance},
          {"lstm, in micro-batches", {"model.kind=lstm", "model.dropout=0.1"}, split, tolerance},
          {"Gloo, 2 ranks", {"model.dropout=0.1"}, {"run.ranks=2"}, tolerance}};
}

std::vector<Comparison> comparisons_for_gpu() {
  constexpr double kWithOtherMasks = 0.3;
  const auto in = [](at::ScalarType precision) {
    Settings way{"run.device=cuda", fmt::format("train.precision={}", kernels::precision_name(precision))};
    if (precision == at::kHalf) way.emplace_back("train.loss_scale=128");  // so that no step is skipped
    return way;
  };
  const std::vector<at::ScalarType> precisions = kernels::gpu_precisions(kernels::gpu_capability({at::kCUDA, 0}));
  std::vector<Comparison> all;
  all.reserve(precisions.size());
  for (const at::ScalarType precision : precisions) {
    all.push_back({fmt::format("transformer, {}", kernels::precision_name(precision)),
                   {},
                   in(precision),
                   tolerance_of(precision)});
  }
  all.push_back({"transformer, with dropout", {"model.dropout=0.1"}, in(precisions.back()), kWithOtherMasks});
  all.push_back({"lstm, fp16", {"model.kind=lstm", "model.dropout=0.1"}, in(at::kHalf), tolerance_of(at::kHalf)});
  const int ranks = kernels::gpu_count();
  all.push_back({fmt::format("NCCL, {} rank{}", ranks, ranks > 1 ? "s" : ""),
                 {},
                 {"run.device=cuda", "run.ranks=auto", "run.collectives=always"},
                 tolerance_of(at::kFloat)});
  return all;
}

/// Pairs of small functions, of several lengths.
std::string tiny_corpus() {
  std::string rows;
  for (int i = 0; i < 64; ++i) {
    const auto function = [&](std::string_view name) {
      std::string code = fmt::format("function f{}({}) {{\n", i, name);
      for (int line = 0; line <= i % 7; ++line)
        code += fmt::format("  {0} = {0} {1} {2};\n", name, "+-*/%"[(i + line) % 5], i * line);
      return code + fmt::format("  return {};\n}}", name);
    };
    rows += to_text(Json::array({function("x"), function("total")}), -1);
  }
  return rows;
}

std::string remedy_for(const std::string& name, const std::string& failure) {
  constexpr std::array<std::array<const char*, 2>, 8> kRemedies{{
      {"no kernel image",
       "this LibTorch has no code for the card; `scripts/build --cuda` covers capabilities 5.0 to 12.0"},
      {"NVRTC",
       "put the libnvrtc and libnvrtc-builtins that came with LibTorch on LD_LIBRARY_PATH; if the card is older "
       "than they allow, build with `scripts/build --cuda`"},
      {"out of memory",
       "end the other programs on the card, which `nvidia-smi` lists, or pick another with CUDA_VISIBLE_DEVICES"},
      {"does not fit", "free some memory; `nvidia-smi` lists the programs on a card"},
      {"busy or unavailable", "another program has the card to itself; pick another with CUDA_VISIBLE_DEVICES"},
      {"cuDNN", "take any other cuDNN than LibTorch's own off LD_LIBRARY_PATH; the Transformer does not need it"},
      {"driver", "update the NVIDIA driver"},
      {kOutOfTime,
       "run this again, since the first start reads large libraries from disk; if it still hangs, check the "
       "card with `nvidia-smi`"},
  }};
  for (const auto& [sign, remedy] : kRemedies) {
    if (failure.find(sign) != std::string::npos) return remedy;
  }
  if (name.starts_with("NCCL")) {
    return "run again with NCCL_DEBUG=WARN; NCCL_P2P_DISABLE=1 and a larger /dev/shm mend the usual causes";
  }
  if (name.starts_with("Gloo")) return "allow connections on 127.0.0.1, or keep run.ranks at 1";
  return "train in a way that passed, and report this output as a fault";
}

class TinyRuns {
 public:
  TinyRuns() {
    write_new_file(folder_.path() / "run.yaml", kTinyConfig);
    write_new_file(folder_.path() / "corpus.jsonl", tiny_corpus());
  }

  bool is_out_of_time() const { return std::chrono::steady_clock::now() >= deadline_; }

  /// Each step's loss and gradient norm. A run that fails throws its error.
  const std::vector<double>& figures(const Settings& settings) {
    if (!finished_.contains(settings)) finished_[settings] = train(settings);
    return finished_[settings];
  }

 private:
  std::vector<double> train(Settings settings) {
    const fs::path run = folder_.path() / std::to_string(started_++);
    settings.push_back("run.dir=" + Json(run.string()).dump());
    settings.push_back("data.train=" + Json((folder_.path() / "corpus.jsonl").string()).dump());
    std::vector<std::string> arguments{"pretrain", folder_.path() / "run.yaml"};
    for (const std::string& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
    const fs::path log = run.string() + ".log";
    const std::optional<int> status = run_self(arguments, log, deadline_);
    if (!status) throw std::runtime_error(kOutOfTime);
    if (WIFSIGNALED(*status)) throw std::runtime_error(fmt::format("it crashed: {}", strsignal(WTERMSIG(*status))));
    if (*status != 0) throw std::runtime_error(error_in(read_file(log, UINT32_MAX)));

    std::vector<double> figures;
    std::ifstream lines(run / report::kMetricsFile);
    for (std::string line; std::getline(lines, line);) {
      const Json step = Json::parse(line);
      for (const char* name : {"loss", "gradient_norm"})
        figures.push_back(step[name].is_number() ? step[name].get<double>() : INFINITY);
    }
    return figures;
  }

  static std::string error_in(const std::string& log) {
    constexpr std::string_view kLabel = "error: ";
    const size_t found = log.find(kLabel);
    return printable(trimmed(found == std::string::npos ? log : log.substr(found + kLabel.size())), 600);
  }

  ScratchFolder folder_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + kTimeForAll;
  std::map<Settings, std::vector<double>> finished_;
  int started_ = 0;
};

Finding compare(const Comparison& comparison, TinyRuns& runs) {
  if (runs.is_out_of_time()) return {comparison.name, Finding::kSkipped, kOutOfTime};
  std::string detail;
  try {
    Settings both = comparison.model;
    both.insert(both.end(), comparison.way.begin(), comparison.way.end());
    const std::vector<double>& expected = runs.figures(comparison.model);
    const std::vector<double>& found = runs.figures(both);
    double worst = 0;
    for (size_t i = 0; i < expected.size(); ++i) {
      worst = std::max(worst, std::abs(found.at(i) - expected[i]) / (1 + std::abs(expected[i])));
    }
    detail =
        fmt::format("differs from the CPU's plain run by {:.1e}; the limit is {:.0e}", worst, comparison.tolerance);
    if (worst <= comparison.tolerance) return {comparison.name, Finding::kPassed, detail};
  } catch (const std::runtime_error& error) {
    detail = error.what();
  }
  return {comparison.name, Finding::kFailed, detail, remedy_for(comparison.name, detail)};
}

}  // namespace

void run_self_test(bool on_gpu, const std::function<void(const Finding&)>& report) {
  // Under srun or mpirun the runs would take themselves for ranks of that job.
  for (const char* name : {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}) unsetenv(name);
  TinyRuns runs;
  for (const Comparison& comparison : on_gpu ? comparisons_for_gpu() : comparisons_for_cpu())
    report(compare(comparison, runs));
}

}  // namespace cognate::cli
