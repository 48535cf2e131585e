#include "formats/stored_model.h"

#include <ATen/ATen.h>
#include <spdlog/fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "formats/stored_tensors.h"
#include "models/stock/stock_options.h"

namespace cognate::formats {
namespace {

using models::kProjectionHead;

/// The shortest start of `name`, up to a dot or a slash, that no name in `used` has.
std::string unused_part(const std::string& name, const std::set<std::string>& used) {
  for (size_t end = name.find_first_of("./"); end != std::string::npos; end = name.find_first_of("./", end + 1)) {
    const std::string start = name.substr(0, end + 1);
    const auto next = used.lower_bound(start);
    if (next == used.end() || !next->starts_with(start)) return name.substr(0, end);
  }
  return name;
}

}  // namespace

int64_t StoredModel::stated_number(const std::string& note) const {
  return std::strtoll(contents.note(note).value_or("").c_str(), nullptr, 10);
}

int64_t StoredModel::vocab_size() const {
  const std::string name(options.family().embedding);
  const std::vector<int64_t>& shape = shape_of(name, 2);
  // A view can repeat one number any number of times, so a shape alone must not decide how much memory is taken.
  const uint64_t stored = contents.tensors.at(modules.at(models::kMainModule).at(name)).extent;
  if (shape[0] == 0 || shape[1] != options.width || std::cmp_less(stored, shape[0] * shape[1])) {
    refuse(fmt::format("{} has shape {} in {} bytes, but the width is {}", name, shape, stored, options.width));
  }
  return shape[0];
}

void StoredModel::set_options(const Json& values, const std::string& source, bool numbered) {
  Options table;
  options.declare(table.section("model"));
  table.read(numbered ? "\n\n" + to_text({{"model", values}}) : to_text({{"model", values}}, -1), source);
  try {
    table.validate();
  } catch (const InputError& error) {
    std::string message = error.what();
    for (size_t at = 0; !numbered && (at = message.find(":1: ")) != std::string::npos;) message.erase(at, 2);
    throw InputError("{}", message);
  }
  options.resolve();
}

models::Description StoredModel::description() const {
  if (!tokenizer) throw InputError("{}", tokenizer_problem);
  const int64_t longest = std::min(std::max(inherited.max_length, max_length), options.input_rules().longest);
  return {options, *tokenizer, max_length, vocab_size(), {}, {longest, inherited.sentence_settings}, base};
}

void WeightReader::read(const std::string& name, const nn::Module& module) {
  const auto found = stored_.modules.find(name);
  if (found == stored_.modules.end()) stored_.refuse(fmt::format("it holds no {}", name));
  StoredModel::Names names = found->second;
  const auto in_head = [](const std::string& parameter) { return parameter.starts_with(kProjectionHead); };
  const bool had_head = std::ranges::any_of(names, in_head, &StoredModel::Names::value_type::first);
  const bool has_head = std::ranges::any_of(module.named_parameters(), in_head, &nn::NamedTensor::name);
  if (has_head && !had_head) note_fresh(std::string(kProjectionHead));

  const bool is_encoder = dynamic_cast<const models::Encoder*>(&module) != nullptr;
  const bool had_dense = !is_encoder || !stored_.options.own.get<models::StockOptions>().dense.empty();
  nn::NamedTensors weights = module.frozen();
  weights.insert(weights.end(), module.named_parameters().begin(), module.named_parameters().end());
  nn::NamedTensors targets;
  for (const auto& [parameter, tensor] : weights) {
    if ((in_head(parameter) && !had_head) || nn::is_adapter(parameter)) continue;
    if (parameter.starts_with(models::kDenseLayers) && !had_dense) {
      tensor.detach().copy_(at::eye(tensor.size(0)));
      note_fresh(parameter);
      continue;
    }
    if (!names.contains(parameter)) stored_.refuse(fmt::format("the {}'s tensor {} is missing", name, parameter));
    const std::string source = names.extract(parameter).mapped();
    check_fits(stored_.contents.tensors.at(source), source, tensor);
    targets.push_back({source, tensor});
  }
  for (const auto& [parameter, source] : names) {
    if (has_head || !in_head(parameter)) stored_.refuse("the model has no place for " + printable(source));
  }
  for (const auto& [source, tensor] : targets) read_tensor(source, tensor);
  if (!stored_.adapters.contains(name) || !module.frozen().empty()) return;
  for (const nn::NamedTensor& weight : weights) {
    if (weight.tensor.dim() == 2 && !in_head(weight.name)) merge_adapter(name, weight);
  }
}

const std::string& WeightReader::adapter_named(const std::string& module, const std::string& name) const {
  const StoredModel::Names& names = stored_.adapters.at(module);
  if (!names.contains(name)) stored_.refuse(fmt::format("the {}'s tensor {} is missing", module, name));
  return names.at(name);
}

void WeightReader::read_adapters(const std::string& name, const nn::Module& module) {
  for (const auto& [parameter, tensor] : module.named_parameters()) {
    if (nn::is_adapter(parameter)) read_tensor(adapter_named(name, parameter), tensor);
  }
}

void WeightReader::merge_adapter(const std::string& module, const nn::NamedTensor& weight) {
  const at::NoGradGuard no_grad;
  const at::Tensor& matrix = weight.tensor;
  const std::string& source = stored_.modules.at(module).at(weight.name);
  if (stored_.lora.base_precision == "bf16" && stored_.contents.tensors.at(source).type->name != "BF16")
    matrix.copy_(matrix.to(at::kBFloat16));  // as it was in training
  const std::string layer = weight.name.substr(0, weight.name.rfind('.'));
  const std::string first = layer + std::string(nn::kAdapterIn);
  if (!stored_.adapters.at(module).contains(first)) return;
  const at::Tensor in = at::empty({stored_.lora.rank, matrix.size(1)});
  const at::Tensor out = at::empty({matrix.size(0), stored_.lora.rank});
  read_tensor(adapter_named(module, first), in);
  read_tensor(adapter_named(module, layer + std::string(nn::kAdapterOut)), out);
  matrix.add_(out.mm(in).to(matrix.device()), stored_.lora.scale());
}

void WeightReader::read_tensor(const std::string& name, const at::Tensor& target) {
  const auto found = stored_.contents.tensors.find(name);
  if (found == stored_.contents.tensors.end()) stored_.refuse("the tensor " + printable(name) + " is missing");
  read_into(found->second, name, target);
  // The sum is quick, but finite numbers can overflow it.
  if (const at::NoGradGuard no_grad;
      target.is_floating_point() && !target.sum().isfinite().item<bool>() && !target.isfinite().all().item<bool>()) {
    throw InputError("{}: {} holds NaN or infinity; use a checkpoint from before the model diverged",
                     printable(stored_.path), printable(name));
  }
  used_.insert(name);
  ++report_.tensors;
  report_.parameters += target.numel();
}

LoadReport WeightReader::report() const {
  constexpr size_t kMostParts = 20;
  LoadReport report = report_;
  for (const std::string& name : stored_.contents.order) {
    if (used_.contains(name)) continue;
    std::string part = unused_part(name, used_);
    if (part.starts_with("model_state_dict/")) part.erase(0, part.find('/') + 1);
    if (std::ranges::find(report.left_out, printable(part)) != report.left_out.end()) continue;
    report.left_out.push_back(report.left_out.size() < kMostParts ? printable(part) : "and more");
    if (report.left_out.size() > kMostParts) break;
  }
  return report;
}

void WeightReader::log_report() const {
  const LoadReport all = report();
  const auto list = [](const std::vector<std::string>& parts) {
    return parts.empty() ? "nothing" : fmt::to_string(fmt::join(parts, ", "));
  };
  spdlog::info("loaded {} tensors ({:.2f} M numbers) from {} ({}); new: {}; left out: {}", all.tensors,
               static_cast<double>(all.parameters) / 1e6, printable(stored_.path), stored_.type, list(all.fresh),
               list(all.left_out));
}

}  // namespace cognate::formats
