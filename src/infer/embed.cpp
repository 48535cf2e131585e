#include "infer/embed.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "formats/load_model.h"
#include "infer/finite.h"
#include "kernels/autocast.h"
#include "kernels/device.h"
#include "kernels/matmul.h"
#include "kernels/tasks.h"
#include "nn/pooling.h"

namespace cognate::infer {

namespace {

/// In fp32 that is a second copy, which only a small model gets; and BLAS has no use for it.
void fix_weights_if_useful(models::Encoder& encoder, const nn::Compute& compute, bool int8) {
  constexpr int64_t kMostCopiedWeights = 128 << 20;
  int64_t count = 0;
  for (const at::Tensor& weight : encoder.layer_weights()) count += weight.numel();
  if (int8 && count == 0) throw InputError("the precision is int8, which an LSTM does not have; use fp32");
  const bool own_loops = compute.device.is_cpu() && !compute.is_mixed() && !kernels::prefers_blas();
  if (int8 || (own_loops && count > 0 && count <= kMostCopiedWeights)) encoder.fix_weights(int8);
}

/// Calls `work` for each micro-batch. If they are short and many, each thread takes its own from end to end, so that
/// none waits for another, and the states stay in its cache.
template <typename Work>
void side_by_side(const nn::MicroBatches& inputs, const Work& work) {
  constexpr int64_t kMostTokens = 1024;
  size_t next = 0;
  const auto left = [&] { return static_cast<int64_t>(inputs.size() - next); };
  const bool few = 2 * left() <= at::get_num_threads();
  for (; left() > 0; ++next) {
    const nn::Sequences input = inputs[next];
    if (!few && input.offsets.back() <= kMostTokens) break;  // the longest come first
    work(input);
  }
  kernels::for_each_task(left(), [&](int64_t task) { work(inputs[next + task]); });
}

}  // namespace

std::string choose_pooling(const models::Model& model, std::string_view asked) {
  const models::ModelOptions& options = model.description().options;
  if (asked.empty()) asked = options.pooling;
  const int64_t width = model.encoder().full_width(asked);
  if (const std::optional<int64_t> kept = model.encoder().kept_dimensions(); width > 0 && kept > width)
    throw InputError("--dimensions is {}, but the model's vectors have {}; lower it", *kept, width);
  if (width > 0) return std::string(asked);
  std::vector<std::string> others = nn::pooling_names();
  std::erase_if(others, [&](const std::string& name) { return nn::find_pooling(name)->uses_final_states; });
  if (asked == models::kProjection)
    throw InputError("this model has no projection head; use {}", list_alternatives(others));
  others.emplace_back(models::kProjection);
  throw InputError("a {} has no pooling called {}; use {}", options.kind, printable(asked), list_alternatives(others));
}

void move_to_device(models::Model& model, const DeviceChoice& choice) {
  constexpr int64_t kGpuMicroBatchFactor = 8;
  nn::Compute compute = model.compute();
  const bool int8 = choice.precision == kInt8;
  compute.precision = int8 ? at::kFloat : kernels::precision_named(choice.precision).value();
  if (choice.device == "cuda" && kernels::gpu_count() == 0) {
    throw InputError("the device is cuda, but {}; use --device cpu, or see `cognate doctor`",
                     kernels::built_with_cuda() ? "no GPU was found" : "this build has no CUDA");
  }
  if (choice.device != "cpu" && kernels::gpu_count() > 0) {
    compute.device = at::Device(at::kCUDA, 0);
    compute.micro_batch_tokens *= kGpuMicroBatchFactor;
    const kernels::Gpu gpu = kernels::open_gpu(compute.device);
    if (std::ranges::count(kernels::gpu_precisions(gpu.capability), compute.precision) == 0) {
      throw InputError("the precision is {}, which {} does not have; use fp16 or fp32", choice.precision, gpu.name);
    }
    at::globalContext().setAllowTF32CuDNN(false);
  }
  if (!model.description().options.family().runs_in(compute.device, compute.precision)) {
    throw InputError("the precision is {}, but an LSTM takes 16 bits only as fp16 on a GPU; use fp32",
                     choice.precision);
  }
  compute.refuses_overflow = compute.precision == at::kHalf;
  model.set_compute(compute);
  for (models::Encoder* encoder : std::set{&model.encoder(), &model.text_encoder()}) {
    fix_weights_if_useful(*encoder, compute, int8);
    if (choice.dimensions > 0) encoder->keep_dimensions(choice.dimensions);
  }
}

models::Model load_encoder(const formats::StoredModel& stored, const DeviceChoice& choice, std::string_view pooling) {
  if (stored.task.pooling == "projection" && pooling.empty()) {
    spdlog::warn(
        "fine-tuning changed only this model's projection head; to use it, ask for the pooling `projection`, as with "
        "--pool projection");
  }
  models::Model model = formats::load_model(stored);
  move_to_device(model, choice);
  return model;
}

std::vector<tokenize::Encoded> encode_all(const models::Description& description, std::span<const std::string> texts,
                                          const Prompt& prompt, Languages languages) {
  std::vector<tokenize::Encoded> encoded(texts.size());
  at::parallel_for(0, std::ssize(texts), 8, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      encoded[i] =
          description.encode(prompt.before(texts[i]), languages.empty() ? "" : languages[i], description.max_length);
  });
  return encoded;
}

std::vector<std::span<const int32_t>> ids_of(std::span<const tokenize::Encoded> encoded) {
  std::vector<std::span<const int32_t>> sequences;
  sequences.reserve(encoded.size());
  for (const tokenize::Encoded& text : encoded) sequences.emplace_back(text.ids);
  return sequences;
}

at::Tensor embed_ids(const models::Model& model, const models::Encoder& encoder, data::TokenLists sequences,
                     std::string_view pooling, int64_t unpooled) {
  constexpr int64_t kTokensOfAThread = 512;
  nn::Compute compute = model.compute();
  const bool by_thread = compute.device.is_cpu() && encoder.fixed_type();
  if (by_thread) compute.micro_batch_tokens = kTokensOfAThread;
  nn::MicroBatches inputs({sequences.begin(), sequences.end()}, compute);
  if (unpooled > 0) inputs.leave_unpooled([unpooled](int64_t /*row*/) { return unpooled; });
  at::Tensor vectors = at::empty({std::ssize(sequences), encoder.output_width(pooling)}, at::device(compute.device));
  const auto encode = [&](const nn::Sequences& input) {
    const at::NoGradGuard no_grad;  // each thread has its own
    vectors.index_copy_(0, input.rows, encoder.encode(input, pooling));
  };
  if (by_thread) {
    side_by_side(inputs, encode);
  } else {
    for (size_t i = 0; i < inputs.size(); ++i) encode(inputs[i]);
  }
  require_finite(vectors);
  return vectors;
}

Embeddings embed(const models::Model& model, std::span<const std::string> programs, std::string_view pooling,
                 const Prompt& prompt, Languages languages) {
  const std::vector<tokenize::Encoded> encoded = encode_all(model.description(), programs, prompt, languages);
  return {embed_ids(model, model.encoder(), ids_of(encoded), pooling, prompt.unpooled).cpu(),
          std::ranges::count_if(encoded, &tokenize::Encoded::truncated)};
}

}  // namespace cognate::infer
