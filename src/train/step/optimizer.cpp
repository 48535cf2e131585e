#include "train/step/optimizer.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace cognate::train {

void OptimizerOptions::declare(Section section) {
  section.add("kind", &kind, "Adam adds weight decay to the gradient; AdamW applies it to the weights.")
      .choices({"adam", "adamw"})
      .fixed();
  section.add("lr", &lr, "The learning rate at the end of the warm-up.").range(0);
  section.add("encoder_lr", &encoder_lr, "The same for the encoder under a head or a decoder; `auto` is `lr`.")
      .range(0);
  section.check({"encoder_lr", "lr"}, [this]() -> std::string {
    return encoder_lr && lr == 0 ? "optimizer.encoder_lr follows the schedule of optimizer.lr, which is 0; raise that"
                                 : "";
  });
  section.add("beta1", &beta1, "The decay of the gradient's running mean.").range(0, 1).below_most();
  section.add("beta2", &beta2, "The decay of the squared gradient's running mean.").range(0, 1).below_most();
  section.add("eps", &eps, "Added to the denominator of the update.").range(0).above_least();
  section.add("weight_decay", &weight_decay, "Applies to every parameter.").range(0);
  section.add("clip_norm", &clip_norm, "The largest L2 norm of all gradients together; 0 is no limit.").range(0);
  section.add("schedule", &schedule, "How the rate falls after the warm-up.")
      .choices({"linear", "cosine", "inverse_sqrt", "constant"});
  section
      .add("warmup_steps", &warmup_steps,
           "Steps over which the rate rises in a line from 0. `auto` is a fifth of the run, up to 5,000.")
      .range(0);
  section.add("decay_steps", &decay_steps, "The last step with a rate above 0; `auto` is the run's last.")
      .range(1)
      .only_for("schedule", {"linear", "cosine"});
}

double OptimizerOptions::rate(int64_t step, int64_t total_steps) const {
  const auto now = static_cast<double>(step);
  const auto warmup = static_cast<double>(warmup_steps.value());
  if (now <= warmup) return lr * now / warmup;
  if (schedule == "constant") return lr;
  if (schedule == "inverse_sqrt") return lr * std::sqrt(std::max(warmup, 1.0) / now);
  const auto last = static_cast<double>(decay_steps.value_or(total_steps));
  if (now > last) return 0;
  const double done = (now - 1 - warmup) / (last - warmup);
  return lr * (schedule == "linear" ? 1 - done : (1 + std::cos(std::numbers::pi * done)) / 2);
}

Optimizer::Optimizer(OptimizerOptions options, const nn::NamedTensors& parameters, const distributed::Group& group,
                     const std::vector<at::Tensor>& encoder)
    : options_(std::move(options)),
      buffer_(nn::tensors_of(parameters), group),
      updates_(at::zeros({}, at::kLong)),
      state_{{"adam.updates", updates_}} {
  for (const auto& [name, tensor] : parameters) {
    Part& part = options_.encoder_lr && nn::holds(encoder, tensor) ? slowed_ : others_;
    part.parameters.push_back(tensor);
    gradients_.push_back(part.gradients.emplace_back(tensor.grad()));
    state_.push_back({"adam.mean." + name, part.means.emplace_back(at::zeros_like(tensor))});
    state_.push_back({"adam.square." + name, part.squares.emplace_back(at::zeros_like(tensor))});
  }
}

at::Tensor Optimizer::unscale_gradients(double loss_scale) {
  if (loss_scale != 1) buffer_.flat().div_(loss_scale);
  return at::stack(at::_foreach_norm(gradients_)).norm();
}

void Optimizer::clip_gradients(double norm) {
  const double factor = options_.clip_norm / (norm + 1e-6);
  if (options_.clip_norm > 0 && factor < 1) buffer_.flat().mul_(factor);
}

void Optimizer::update(double rate) {
  updates_ += 1;
  update(others_, rate);
  if (options_.encoder_lr) update(slowed_, rate * *options_.encoder_lr / options_.lr);
}

void Optimizer::update(const Part& part, double rate) const {
  const at::NoGradGuard no_grad;
  const at::Tensor count = at::full({}, updates_.item(), buffer_.flat().options());  // a copy would wait for the device
  const std::vector<at::Tensor> counts(part.parameters.size(), count);
  const auto apply = [&](const auto& fused) {
    fused(part.parameters, part.gradients, part.means, part.squares, at::TensorList(), counts, rate, options_.beta1,
          options_.beta2, options_.weight_decay, options_.eps, /*amsgrad=*/false, /*maximize=*/false);
  };
  if (options_.kind == "adamw") {
    apply([](const auto&... arguments) { at::_fused_adamw_(arguments...); });
  } else {
    apply([](const auto&... arguments) { at::_fused_adam_(arguments...); });
  }
}

}  // namespace cognate::train
