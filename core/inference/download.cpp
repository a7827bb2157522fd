#include "core/inference/download.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <memory>
#include <regex>

namespace phaselens {
namespace {

constexpr long kConnectSeconds = 20;
constexpr long kSilentSeconds = 60;
constexpr long kMostRedirections = 10;

struct Transfer {
  const ByteSink& sink;
  const std::stop_token& stop;
  curl_off_t bytes = 0;
  // Exceptions must not pass through libcurl.
  std::exception_ptr failure = {};
};

std::size_t take_bytes(char* bytes, std::size_t /*one*/, std::size_t count, void* user) {
  Transfer& transfer = *static_cast<Transfer*>(user);
  try {
    transfer.sink({bytes, count});
    transfer.bytes += static_cast<curl_off_t>(count);
    return count;
  } catch (const std::exception&) {
    transfer.failure = std::current_exception();
    return 0;
  }
}

int should_stop(void* user, curl_off_t /*total*/, curl_off_t /*done*/, curl_off_t /*to_send*/,
                curl_off_t /*sent*/) {
  return static_cast<Transfer*>(user)->stop.stop_requested() ? 1 : 0;
}

// Debian's libcurl knows only Debian's place, and the archive takes it to other systems.
void use_system_certificates(CURL* curl) {
  for (const char* variable : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    const char* bundle = std::getenv(variable);
    if (bundle == nullptr || *bundle == 0) continue;
    curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
    return;
  }
  for (const char* bundle :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (std::error_code ignored; !std::filesystem::exists(bundle, ignored)) continue;
    curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
    return;
  }
}

void configure(CURL* curl, const std::string& url, Transfer& transfer) {
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "phaselens");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, kMostRedirections);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kSilentSeconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, should_stop);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  use_system_certificates(curl);
}

}  // namespace

void download(const std::string& url, const ByteSink& sink, const std::stop_token& stop) {
  std::array<char, CURL_ERROR_SIZE> words{};
  Transfer transfer{sink, stop};
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(), curl_easy_cleanup);
  if (!curl) throw std::bad_alloc();
  configure(curl.get(), url, transfer);
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, words.data());

  std::string cause;
  // Each further try must get further.
  for (curl_off_t start = -1; transfer.bytes > start;) {
    start = transfer.bytes;
    curl_easy_setopt(curl.get(), CURLOPT_RESUME_FROM_LARGE, start);
    const CURLcode code = curl_easy_perform(curl.get());
    if (transfer.failure) std::rethrow_exception(transfer.failure);
    throw_if_stopped(stop);
    if (code == CURLE_OK) return;
    // That the server cannot resume is not why the connection broke.
    if (code != CURLE_RANGE_ERROR) cause = words[0] != 0 ? words.data() : curl_easy_strerror(code);
  }
  cause.erase(cause.find_last_not_of(". ") + 1);
  throw DownloadFailed(fmt::format("{}: cannot be downloaded: {}.", without_credentials(url), cause));
}

std::string without_credentials(const std::string& url) {
  return std::regex_replace(url, std::regex("^([a-zA-Z]+://)?[^/]*@"), "$1");
}

}  // namespace phaselens
