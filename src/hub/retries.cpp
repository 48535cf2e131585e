#include "hub/retries.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <thread>
#include <utility>

namespace cognate::hub {
namespace {

constexpr int kTries = 5;
constexpr double kLongestWait = 300;  // seconds, for which the hub counts requests

/// In seconds, from Retry-After's number or date, or from the hub's `RateLimit: "resolvers";r=0;t=55`.
std::optional<double> wait_asked_for(const Response& response) {
  const std::string after = response.header("retry-after");
  if (!after.empty() && after.find_first_not_of("0123456789") == std::string::npos) {
    return std::strtod(after.c_str(), nullptr);
  }
  if (std::tm date{}; ::strptime(after.c_str(), "%a, %d %b %Y %H:%M:%S", &date) != nullptr) {
    return std::max(0.0, std::difftime(::timegm(&date), std::time(nullptr)));
  }
  constexpr std::string_view kNoneLeft = ";r=0;t=";
  std::string limit = response.header("ratelimit");
  std::erase(limit, ' ');
  const size_t at = limit.find(kNoneLeft);
  if (response.status != 429 || at == std::string::npos) return std::nullopt;
  return static_cast<double>(std::strtoull(limit.c_str() + at + kNoneLeft.size(), nullptr, 10));
}

}  // namespace

Retries::Retries(const Environment& environment, std::string subject)
    : first_wait_(environment.retry_seconds), subject_(std::move(subject)) {}

bool Retries::wait_after(const Response& failed) {
  if (++failures_ == kTries) return false;
  const double usual = failures_ == 0 ? 0 : std::ldexp(first_wait_, failures_ - 1);
  const double seconds = wait_asked_for(failed).value_or(usual);
  if (seconds > kLongestWait) {
    spdlog::warn("{}: the hub asks for a wait of {:.0f} s; try again after that", subject_, seconds);
    return false;
  }
  spdlog::info("{}: {}; trying again in {:g} s", subject_, failed.describe(), seconds);
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  return true;
}

}  // namespace cognate::hub
