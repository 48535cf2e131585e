#include "cognate/run.h"

#include <atomic>
#include <utility>

#include "api/arguments.h"
#include "train/config/read_config.h"
#include "train/hardware.h"
#include "train/run.h"
#include "train/validator.h"

namespace cognate {

class StepCallback final : public train::Hook {
 public:
  void after_step(const data::Batch& /*batch*/, train::StepReport& report, train::Progress& progress) override {
    if (!callback) return;
    Metrics metrics = report.scores;
    metrics.insert({{"step", report.step},
                    {"epoch", report.epoch},
                    {"loss", report.loss},
                    {"lr", report.lr},
                    {"gradient_norm", report.gradient_norm},
                    {"tokens", progress.tokens},
                    {"seconds", progress.seconds},
                    {"memory_bytes", report.memory_bytes}});
    if (report.loss_scale) metrics["loss_scale"] = *report.loss_scale;
    for (const auto& [name, value] : report.validation) metrics["valid_" + name] = value;
    callback(metrics);
  }

  std::function<void(const Metrics&)> callback;
};

namespace {

RunResult make_result(const train::RunSummary& summary, const train::Config& config) {
  const auto& [finished, progress, last_validation] = summary.outcome;
  RunResult result;
  if (train::is_out_of_patience(config, progress)) result.end = RunResult::End::kStoppedEarly;
  if (!finished) result.end = RunResult::End::kCancelled;
  result.had_ended = summary.had_finished;
  result.folder = config.run.dir;
  result.steps = progress.step;
  result.tokens = progress.tokens;
  result.seconds = progress.seconds;
  result.first_scores = progress.first_validation;
  result.last_scores = last_validation;
  if (config.spec().leaves_plain_encoder()) return result;

  result.task = config.spec().name;
  result.main_score = config.spec().main_score;
  result.best_step = progress.best_step;
  result.best_scores = progress.best_validation;
  result.keeps_start = config.validation.keep_start;
  if (progress.best_step > 0 || result.keeps_start) result.best_checkpoint = train::RunFolder::best_link(result.folder);
  return result;
}

}  // namespace

struct Run::State {
  explicit State(train::Request checked) : request(std::move(checked)) {}

  train::Request request;
  std::atomic<bool> stop_asked = false;
  std::function<void()> on_start;
  StepCallback on_step;
  bool was_executed = false;
};

RunConfig RunConfig::from_file(const std::filesystem::path& path) { return train::read_config_file(path); }

Run Run::pretrain(const RunConfig& config) {
  return Run(std::make_unique<State>(
      train::Request{train::read_new_config(config, train::Command::kPretrain), distributed::read_placement()}));
}

Run Run::finetune(const RunConfig& config) {
  return Run(std::make_unique<State>(
      train::Request{train::read_new_config(config, train::Command::kFinetune), distributed::read_placement()}));
}

Run Run::resume(const std::filesystem::path& folder, const std::vector<std::string>& settings) {
  return Run(std::make_unique<State>(train::request_resume(folder, settings, distributed::read_placement())));
}

Run::Run(std::unique_ptr<State> state) : state_(std::move(state)) {}
Run::Run(Run&& other) noexcept = default;
Run& Run::operator=(Run&& other) noexcept = default;
Run::~Run() = default;

Run& Run::on_start(std::function<void()> callback) {
  state_->on_start = std::move(callback);
  return *this;
}

Run& Run::on_step(std::function<void(const Metrics&)> callback) {
  state_->on_step.callback = std::move(callback);
  return *this;
}

Run& Run::on_lost_rank(std::function<void(const std::string&)> callback) {
  state_->request.placement.on_lost_rank = std::move(callback);
  return *this;
}

void Run::cancel() noexcept { state_->stop_asked = true; }

int Run::ranks_to_start() const {
  return state_->request.placement.ranks > 1 ? 1 : train::count_ranks(state_->request.config);
}

RunResult Run::execute() {
  if (std::exchange(state_->was_executed, true))
    throw InputError("this Run has been executed; continue with Run::resume");
  if (const int ranks = ranks_to_start(); ranks > 1) {
    throw InputError("run.ranks is {}, but a Run starts no process; start the program with a launcher such as torchrun",
                     ranks);
  }
  train::Request request = std::move(state_->request);  // so that the run folder is free again afterwards
  return api::with_plain_errors([&] {
    const train::RunSummary summary =
        train::execute_run(request, {state_->stop_asked, state_->on_start, state_->on_step});
    return make_result(summary, request.config);
  });
}

}  // namespace cognate
