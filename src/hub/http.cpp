#include "hub/http.h"

#include <curl/curl.h>
#include <dlfcn.h>

#include <array>
#include <exception>
#include <memory>
#include <stdexcept>

#include "base/error.h"
#include "base/text.h"

namespace cognate::hub {
namespace {

/// Loaded at the first request: with the libraries that it needs, libcurl would add 4 MB to every process.
template <typename Function>
Function* find_in_curl(const char* name) {
  static void* const library = [] {
    void* found = dlopen(COGNATE_CURL_LIBRARY, RTLD_NOW);
    return found != nullptr ? found : dlopen("libcurl.so.4", RTLD_NOW);
  }();
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  if (function == nullptr) throw std::runtime_error("downloads need libcurl, which was not found; install it");
  return reinterpret_cast<Function*>(function);
}

#define COGNATE_CURL(name) find_in_curl<decltype(curl_easy_##name)>("curl_easy_" #name)

class Request {
 public:
  Request(const Environment& environment, const std::string& url, bool with_token = true)
      : handle_(COGNATE_CURL(init)(), COGNATE_CURL(cleanup)) {
    if (!handle_) throw std::runtime_error("libcurl cannot start");
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_USERAGENT, "cognate");
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_REDIR_PROTOCOLS_STR, url.starts_with("https:") ? "https" : "http,https");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, environment.lookup_seconds);
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_HEADERFUNCTION, on_header);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_WRITEFUNCTION, on_body);
    if (!environment.certificates.empty()) set(CURLOPT_CAINFO, environment.certificates.c_str());
    if (environment.token.empty() || !with_token) return;
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, environment.token.c_str());
  }

  template <typename Value>
  void set(CURLoption option, Value value) {
    COGNATE_CURL(setopt)(handle_.get(), option, value);
  }

  long status() const {
    long code = 0;
    COGNATE_CURL(getinfo)(handle_.get(), CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

  Response perform(std::function<void(std::string_view)> take = {}) {
    take_ = std::move(take);
    const CURLcode code = COGNATE_CURL(perform)(handle_.get());
    if (thrown_) std::rethrow_exception(thrown_);
    response_.status = status();
    if (code == CURLE_OK) return response_;
    response_.failure = printable(error_[0] != '\0' ? error_.data() : COGNATE_CURL(strerror)(code));
    long sent = 0;
    COGNATE_CURL(getinfo)(handle_.get(), CURLINFO_REQUEST_SIZE, &sent);
    // A handshake that is cut off shows that the network is there.
    const bool cut_off = code == CURLE_SSL_CONNECT_ERROR || code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR;
    response_.unreachable = (sent == 0 && !cut_off) || code == CURLE_PEER_FAILED_VERIFICATION;
    return response_;
  }

  /// The whole address that the last response redirects to; empty if there is none.
  std::string redirect() const {
    char* address = nullptr;
    COGNATE_CURL(getinfo)(handle_.get(), CURLINFO_REDIRECT_URL, &address);
    return address == nullptr ? "" : address;
  }

 private:
  static size_t on_header(char* data, size_t /*one*/, size_t size, void* self) {
    auto& headers = static_cast<Request*>(self)->response_.headers;
    const std::string_view line(data, size);
    if (line.starts_with("HTTP/")) headers.clear();
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos) return size;
    std::string value(line.substr(colon + 1));
    value.erase(value.find_last_not_of(" \t\r\n") + 1).erase(0, value.find_first_not_of(" \t"));
    headers[lower_case(line.substr(0, colon))] = value;
    return size;
  }

  static size_t on_body(char* data, size_t /*one*/, size_t size, void* self) {
    auto& request = *static_cast<Request*>(self);
    try {
      if (request.take_ && request.status() / 100 == 2) request.take_({data, size});
      return size;
    } catch (...) {  // must not pass through C
      request.thrown_ = std::current_exception();
      return 0;
    }
  }

  std::array<char, CURL_ERROR_SIZE> error_{};
  std::unique_ptr<CURL, void (*)(CURL*)> handle_;
  Response response_;
  std::function<void(std::string_view)> take_;
  std::exception_ptr thrown_;
};

/// The scheme, the host and the port, as they are written.
std::string origin_of(const std::string& url) {
  return lower_case(url.substr(0, url.find_first_of("/?#", url.find("//") + 2)));
}

}  // namespace

Response head(const Environment& environment, const std::string& url) {
  constexpr int kMostRedirects = 10;
  std::string address = url;
  std::string commit;
  // A renamed repository redirects within the hub, and a mirror may redirect to the hub.
  for (int hops = 0;; ++hops) {
    Request request(environment, address, /*with_token=*/origin_of(address) == origin_of(url));
    request.set(CURLOPT_NOBODY, 1L);
    request.set(CURLOPT_TIMEOUT, environment.lookup_seconds);
    request.set(CURLOPT_FOLLOWLOCATION, 0L);
    Response response = request.perform();
    if (!commit.empty()) response.headers.try_emplace("x-repo-commit", commit);
    commit = response.header("x-repo-commit");
    const std::string next = request.redirect();
    // The store that large files redirect to knows less about them than the redirect says.
    if (next.empty() || response.headers.contains("x-linked-etag")) return response;
    if (origin_of(next) != origin_of(address) && !commit.empty() && response.headers.contains("etag")) return response;
    const bool less_safe = origin_of(address).starts_with("https:") && !origin_of(next).starts_with("https:");
    if (less_safe || hops == kMostRedirects) {
      throw std::runtime_error(fmt::format("{} redirects {}; check HF_ENDPOINT", printable(url),
                                           less_safe ? "to an address without https" : "without end"));
    }
    address = next;
  }
}

Response get(const Environment& environment, const std::string& url, uint64_t start,
             const std::function<void(uint64_t, std::string_view)>& take) {
  Request request(environment, url);
  if (start > 0) request.set(CURLOPT_RANGE, (std::to_string(start) + "-").c_str());
  request.set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  request.set(CURLOPT_LOW_SPEED_TIME, environment.stall_seconds);
  uint64_t received = 0;
  return request.perform([&](std::string_view part) {
    take((request.status() == 206 ? start : 0) + received, part);  // a server may send the whole file instead
    received += part.size();
  });
}

}  // namespace cognate::hub
