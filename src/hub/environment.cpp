#include "hub/environment.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/process/variables.h"
#include "base/text.h"

namespace cognate::hub {
namespace {

bool is_on(std::initializer_list<const char*> names) {
  const std::string value = lower_case(variable(names));
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

long seconds_in(const char* name, const char* fallback) {
  constexpr long kDay = 86400;
  return std::clamp(std::strtol(variable({name}, fallback).c_str(), nullptr, 10), 1L, kDay);
}

double read_retry_seconds() {
  const std::string text = variable({"COGNATE_RETRY_SECONDS"}, "1");
  char* end = nullptr;
  const double seconds = std::strtod(text.c_str(), &end);
  if (*end == '\0' && seconds >= 0 && seconds <= 30) return seconds;
  throw InputError("COGNATE_RETRY_SECONDS is {}; give a number of seconds from 0 to 30", printable(text));
}

std::string read_token(const fs::path& home) {
  std::string token = variable({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"});
  if (const fs::path file = path_in({"HF_TOKEN_PATH"}, home / "token"); token.empty() && fs::is_regular_file(file)) {
    token = decode_text(read_file(file, 1 << 16));
  }
  std::erase_if(token, [](unsigned char letter) { return letter <= ' '; });
  return token;
}

}  // namespace

Environment::Environment()
    : endpoint(variable({"HF_ENDPOINT"}, "https://huggingface.co")),
      certificates(variable({"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"})),
      offline(is_on({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"})),
      show_progress(!is_on({"HF_HUB_DISABLE_PROGRESS_BARS"})),
      lookup_seconds(seconds_in("HF_HUB_ETAG_TIMEOUT", "10")),
      stall_seconds(seconds_in("HF_HUB_DOWNLOAD_TIMEOUT", "10")),
      retry_seconds(read_retry_seconds()) {
  const fs::path home = path_in({"HF_HOME"}, user_cache_folder() / "huggingface");
  cache = fs::absolute(path_in({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}, home / "hub"));
  while (endpoint.ends_with('/')) endpoint.pop_back();
  if (!is_on({"HF_HUB_DISABLE_IMPLICIT_TOKEN"})) token = read_token(home);
}

}  // namespace cognate::hub
