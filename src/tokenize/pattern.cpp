#include "tokenize/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <stdexcept>
#include <string>

namespace cognate::tokenize {

Pattern::Pattern(std::string_view expression) {
  int error = 0;
  size_t place = 0;
  pcre2_code* code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(expression.data()), expression.size(),
                                   PCRE2_UTF | PCRE2_UCP, &error, &place, nullptr);
  if (code == nullptr)
    throw std::invalid_argument("PCRE2, which must be 10.40 or newer, refuses " + std::string(expression));
  code_ = std::shared_ptr<pcre2_code>(code, pcre2_code_free);
  pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);  // where this fails, matching is only slower
}

std::optional<std::string_view> Pattern::find(std::string_view text, size_t from) const {
  if (from >= text.size()) return std::nullopt;
  thread_local const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const int status = pcre2_match(static_cast<const pcre2_code*>(code_.get()), reinterpret_cast<PCRE2_SPTR>(text.data()),
                                 text.size(), from, PCRE2_NO_UTF_CHECK, match.get(), nullptr);
  if (status == PCRE2_ERROR_NOMATCH) return std::nullopt;
  if (status < 0) throw std::runtime_error("PCRE2 failed with code " + std::to_string(status));
  const size_t* bounds = pcre2_get_ovector_pointer(match.get());
  return text.substr(bounds[0], bounds[1] - bounds[0]);
}

}  // namespace cognate::tokenize
