#include "train/memory/estimate.h"

#include <algorithm>
#include <cmath>

#include "data/readers/tables/arrow.h"
#include "kernels/losses/tile.h"
#include "kernels/matmul.h"
#include "kernels/memory_pool.h"
#include "kernels/vocabulary/table.h"
#include "train/data_workers.h"
#include "train/memory/reading_limit.h"

namespace cognate::train {
namespace {

constexpr int64_t kMB = 1'000'000;
/// Of sequences as short as four tokens, as many as the grid of an attention kernel has room for.
constexpr int64_t kMostGpuTokens = 262'112;
/// The kernels as they load, and the workspaces of cuBLAS and cuDNN.
constexpr int64_t kGpuLibraryBytes = 500 * kMB;
constexpr int64_t kNcclBytes = 500 * kMB;
/// How many times a CPU's micro-batch it takes to fill a GPU.
constexpr int64_t kGpuMicroBatchFactor = 16;
/// How much longer cuDNN's padding makes a batch.
constexpr int64_t kPaddingFactor = 3;
constexpr double kGpuFragmentation = 0.25;
constexpr double kCpuFragmentation = 0.06;

/// To prepare one example: parsing and augmenting take about 175 times its text, and the heaps of other workers may
/// hold more.
int64_t largest_example_bytes(const Job& job) {
  constexpr int64_t kToAugment = 200;
  constexpr int64_t kToTokenize = 30;
  const data::RecordStore& store = job.order.store();
  uint64_t largest = 0;
  for (uint64_t id = 1; id < store.wait_for(data::ExampleOrder::kFirstWindow); ++id) {
    if (store.program_bytes(id) > store.program_bytes(largest)) largest = id;
  }
  const bool parses = store.at(largest).values("variants").empty() || job.task->memory_needs().parses_variants;
  const int64_t factor = parses ? kToAugment : kToTokenize;
  int64_t bytes = static_cast<int64_t>(store.program_bytes(largest)) * factor;
  if (job.config.data.is_first_edition()) return bytes;
  if (const size_t longest = job.config.data.longest_text(); is_read_alongside(store) && longest != SIZE_MAX) {
    bytes = static_cast<int64_t>(longest) * factor;
  }
  for (const data::Record& record : job.held_out) {
    const bool is_parsed = job.config.spec().stage == tasks::Stage::kPretraining;
    bytes = std::max(bytes, std::ssize(record.text("code")) * (is_parsed ? kToAugment : kToTokenize));
  }
  return bytes;
}

/// A compute thread's stack, and its buffers for matrix products and attention.
int64_t thread_bytes(const Config& config) {
  constexpr int64_t kBytesPerUnitOfWidth = 5000;
  constexpr int64_t kBytesPerPosition = 1500;
  return kMB + kBytesPerUnitOfWidth * config.model.width + kBytesPerPosition * config.data.max_length;
}

/// The workers, and the batches that they have prepared. `share` is this rank's examples in a step.
int64_t loader_bytes(const Job& job, const Hardware& hardware, double share) {
  constexpr double kBytesPerExample = 300;  // besides its tokens
  const DataWorkers workers = size_data_workers(job.config, hardware.device, *job.config.run.threads, share);
  const double examples = share + std::max(share, static_cast<double>(workers.ahead));
  return workers.threads * kMB + std::llround(examples * (sizeof(int32_t) * job.lengths.mean() + kBytesPerExample));
}

/// The held-out examples with their variants, tokens and baseline.
int64_t validation_bytes(const Job& job) {
  constexpr int64_t kBytesPerByteOfText = 16;
  constexpr int64_t kTextPerTypedName = 16;
  constexpr int64_t kBytesPerPair = 8;  // a score, in a list that grows by doubling
  constexpr int64_t kMostForPairs = 400 * kMB;
  int64_t text = 0;
  for (const data::Record& record : job.held_out) {
    for (const std::string& program : record.programs()) text += std::ssize(program);
    text += std::ssize(record.text("docstring")) + kTextPerTypedName * std::ssize(record.values("names"));
  }
  const bool scores_pairs = job.config.spec().scores_pairs;
  const int64_t pairs = scores_pairs ? std::ssize(job.held_out) * std::ssize(job.held_out) : 0;
  return kBytesPerByteOfText * text + std::min(kBytesPerPair * pairs, kMostForPairs);
}

/// What the CPU holds besides tensors.
int64_t host_bytes(const Job& job, const Hardware& hardware, double share, int ranks) {
  constexpr int64_t kTokenizerBytesPerPiece = 400;
  constexpr int64_t kGraphBytesPerLayer = kMB / 2;
  constexpr int64_t kProcessGroupBytes = 16 * kMB;
  const Config& config = job.config;
  const data::RecordStore& store = job.order.store();
  const int64_t compute = kernels::kMatmulBufferBytes + *config.run.threads * thread_bytes(config) +
                          *config.model.layers * kGraphBytesPerLayer +
                          (hardware.precision == at::kFloat ? 0 : kernels::kCompiledKernelBytes);
  const int64_t input = kTokenizerBytesPerPiece * job.model.description().tokenizer.vocab_size() +
                        loader_bytes(job, hardware, share) + largest_example_bytes(job) +
                        (is_read_alongside(store) ? store.reading_bytes() : 0);
  return program_bytes(hardware) + data::arrow_library_bytes() + compute + input + validation_bytes(job) +
         job.task->memory_needs().on_host + (ranks > 1 ? kProcessGroupBytes : 0);
}

/// The peak of reading the corpus's start and of training a tokenizer.
int64_t set_up_bytes(const Job& job, const Hardware& hardware) {
  constexpr int64_t kTrainingBytesPerPiece = 9'000;
  const bool trains_tokenizer = !job.config.initial && job.config.data.tokenizer.empty();
  const int64_t training =
      trains_tokenizer ? kTrainingBytesPerPiece * job.model.description().tokenizer.vocab_size() : 0;
  const int64_t reading = job.order.store().reading_bytes();
  return program_bytes(hardware) +
         (is_read_alongside(job.order.store()) ? training + reading : std::max(training, reading));
}

bool is_word_table(const at::Tensor& parameter, const Job& job) {
  return parameter.dim() == 2 && parameter.size(0) == job.model.description().embedding_rows();
}

/// A parameter's gradient exists on its own before it is added, unless it is a large table's. A frozen matrix is cast
/// for each product.
int64_t largest_transient_bytes(const Job& job) {
  int64_t largest = 0;
  for (const auto& [name, tensor] : job.task->trained_parameters()) {
    if (!is_word_table(tensor, job) || !kernels::is_large_table(tensor))
      largest = std::max(largest, nn::kFloatBytes * tensor.numel());
  }
  const models::Encoder& encoder = job.model.encoder();
  for (const auto& [name, tensor] : encoder.frozen()) {
    if (!tensor.is_same(encoder.embedding())) largest = std::max(largest, nn::kFloatBytes * tensor.numel());
  }
  return largest;
}

/// Under autocast, a pass keeps 16-bit copies of the weights.
int64_t cast_bytes(const Job& job, const nn::Compute& compute, const MemoryEstimate& estimate) {
  const Config& config = job.config;
  if (!compute.is_mixed() || (compute.device.is_cpu() && config.model.family().is_recurrent)) return 0;
  const auto embedding = static_cast<int64_t>(config.model.lora.is_on() ? 0 : job.model.encoder().embedding().nbytes());
  return ((config.task.freeze_encoder ? estimate.weights : estimate.gradients) - embedding) / 2;
}

}  // namespace

MemoryEstimate estimate_memory(const Job& job, const Hardware& hardware, int ranks) {
  const bool gpu = hardware.device.is_cuda();
  const nn::Compute compute{.device = hardware.device,
                            .precision = hardware.precision,
                            .gpu_capability = hardware.capability,
                            .allows_flash_attention = job.config.run.attention == "auto"};
  const models::Encoder& encoder = job.model.encoder();
  const tasks::MemoryNeeds needs = job.task->memory_needs();
  const double share = std::ceil(job.batching.examples_per_step() / ranks);

  MemoryEstimate estimate;
  estimate.base = gpu ? hardware.idle_bytes + kGpuLibraryBytes + (ranks > 1 ? kNcclBytes : 0)
                      : host_bytes(job, hardware, share, ranks);
  estimate.set_up = gpu ? 0 : set_up_bytes(job, hardware);
  estimate.slack = gpu ? kGpuFragmentation : kCpuFragmentation;
  for (const auto& entry : job.model.modules()) estimate.weights += nn::bytes_of(entry.second->named_parameters());
  estimate.weights += nn::bytes_of(encoder.frozen()) + needs.other_weights;
  estimate.gradients = nn::bytes_of(job.task->trained_parameters());
  estimate.optimizer = 2 * estimate.gradients;
  estimate.queue = nn::bytes_of(job.task->state());

  estimate.footprint = encoder.footprint(compute);
  estimate.footprint.outside += needs.per_token;
  estimate.longest_sequence = job.config.data.max_length;
  const double deviations = gpu ? 4 : 2;  // a second pass for a few sequences costs a GPU more
  const double most_tokens = share * job.lengths.mean() + deviations * std::sqrt(share) * job.lengths.deviation();
  estimate.fullest_pass = std::llround(needs.largest_pass * most_tokens);
  if (gpu && job.config.model.family().is_recurrent) estimate.fullest_pass *= kPaddingFactor;
  estimate.fastest_tokens = job.config.model.family().micro_batch_tokens * (gpu ? kGpuMicroBatchFactor : 1);
  estimate.most_tokens = gpu ? kMostGpuTokens : estimate.fastest_tokens;
  estimate.caches_gradients = needs.caches_gradients;

  estimate.step_buffers = std::max(largest_transient_bytes(job), estimate.footprint.per_pass) + needs.per_pass +
                          needs.between_steps + (gpu ? 0 : needs.between_steps_on_host) +
                          cast_bytes(job, compute, estimate) + kernels::tile_bytes(gpu) +
                          nn::kFloatBytes * job.config.model.width * job.config.data.max_length +
                          std::llround(job.batching.examples_per_step()) * needs.per_example;
  return estimate;
}

int64_t find_budget(const Config& config, const Hardware& hardware, int local_ranks) {
  if (config.train.memory_budget) return *config.train.memory_budget;
  if (hardware.device.is_cuda()) return hardware.available_bytes;
  return hardware.idle_bytes + (hardware.available_bytes - hardware.idle_bytes) / local_ranks;
}

}  // namespace cognate::train
