#pragma once

#include <spdlog/fmt/fmt.h>

#include <stdexcept>
#include <string_view>

namespace cognate::train {

constexpr std::string_view kRemedyForDivergence =
    "resume with a lower optimizer.lr, with optimizer.clip_norm, or in a wider train.precision. If the newest "
    "checkpoint fails the same way, delete it: the one before it has been kept";

[[noreturn]] inline void stop_as_diverged(int64_t step, std::string_view symptom) {
  throw std::runtime_error(fmt::format("the weights have diverged by step {} and {}, so training stops; {}", step,
                                       symptom, kRemedyForDivergence));
}

}  // namespace cognate::train
